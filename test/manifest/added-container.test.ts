import { expect, test, vi } from 'vitest';
import { addedContainerFields } from '../../src/manifest/added-container.ts';
import { aJob, planned } from './planning.ts';

const BOTH = { cpu: '2', memory: '1Gi' };
const ZERO = { cpu: '0', memory: '0' };
const SMALL = { cpu: '100m', memory: '64Mi' };
const BURSTABLE = { requests: ZERO, limits: { cpu: '250m', memory: '64Mi' } };
const SIDECAR = '--result=/out/r --result-via=sidecar';

function resourcesOf(role, resources, pod = {}) {
  const container = { name: 'main', resources };
  return addedContainerFields(role, { pod: { containers: [container], ...pod }, container }, false).resources;
}

test.each([
  [
    'Guaranteed',
    { requests: { cpu: '2000m', memory: '1024Mi' }, limits: BOTH },
    {},
    { requests: SMALL, limits: SMALL },
  ],
  ['Guaranteed by limits alone', { limits: BOTH }, {}, { requests: SMALL, limits: SMALL }],
  ['Burstable', { requests: { cpu: '1' }, limits: BOTH }, {}, BURSTABLE],
  ['Burstable by another container', { limits: BOTH }, { initContainers: [{ name: 'fetch' }] }, BURSTABLE],
  ['Guaranteed by its own resources', { limits: BOTH }, { resources: { limits: BOTH } }, BURSTABLE],
  ['BestEffort', undefined, {}, undefined],
  ['BestEffort by limits of zero', { limits: ZERO }, {}, { requests: ZERO, limits: ZERO }],
])('a sidecar keeps a pod %s', (_, resources, pod, expected) => {
  expect(resourcesOf('sidecar', resources, pod)).toEqual(expected);
});

test("an init container has the main container's CPU and memory, and no GPU", () => {
  const resources = { requests: { cpu: '1' }, limits: { ...BOTH, 'nvidia.com/gpu': '1' } };
  expect(resourcesOf('init', resources)).toEqual({ requests: { cpu: '1' }, limits: BOTH });
  expect(resourcesOf('init', { limits: { 'nvidia.com/gpu': '1' } })).toBeUndefined();
});

test.each([
  ['--restricted', {}],
  [`--restricted ${SIDECAR} --matrix=A=1,2`, {}],
  [SIDECAR, { securityContext: { runAsNonRoot: true } }],
])('on OpenShift, %s names no user id and has the same hash', async (flags, pod) => {
  const manifest = aJob({ pod });
  const elsewhere = await planned(flags, { manifest });
  const openShift = await planned(flags, { manifest, assignsUserIds: async () => true });
  expect(JSON.stringify(elsewhere.pod)).toMatch(/runAsUser/);
  expect(JSON.stringify(openShift.pod)).not.toMatch(/runAsUser/);
  expect(openShift.pod.securityContext.runAsNonRoot).toBe(true);
  expect(openShift.job.metadata).toEqual(elsewhere.job.metadata);
});

test("on OpenShift, the manifest's own user id stays", async () => {
  const manifest = aJob({ pod: { securityContext: { runAsUser: 1000 } } });
  const { pod } = await planned('--restricted', { manifest, assignsUserIds: async () => true });
  expect(pod.securityContext.runAsUser).toBe(1000);
});

test.each(['', '--result=/out/r', SIDECAR])('"%s" does not ask whether the cluster is OpenShift', async (flags) => {
  const assignsUserIds = vi.fn();
  await planned(`--image=x ${flags}`, { assignsUserIds });
  expect(assignsUserIds).not.toHaveBeenCalled();
});
