import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeExpansion } from '../../src/manifest/edits/variables.ts';
import { aJob, planned, refusal } from './planning.ts';

const TWO = {
  containers: [
    { name: 'proxy', image: 'p' },
    { name: 'work', image: 'w' },
  ],
};
const DEFAULT_IS_WORK = { annotations: { 'kubectl.kubernetes.io/default-container': 'work' } };

/** The kubelet's expansion, with every variable set. It reads the character after a `$` as one byte. */
const expanded = (text) =>
  text.replace(/\$(?:\$|\([^)]*\)|[^\0-\x7f])/g, (found) => (found === '$$' ? '$' : 'CHANGED'));

test('any text comes out of the kubelet as it went in', async () => {
  const texts = fc.string({ unit: fc.constantFrom(...'$$$()Aé ') });
  await fc.assert(
    fc.property(texts, (text) => expanded(escapeExpansion(text)) === text),
    { seed: 1, numRuns: 2000 },
  );
});

test("flags are escaped and a manifest's own values are not", async () => {
  const manifest = aJob({ container: { env: [{ name: 'OWN', value: '$(A)$$' }] } });
  const { container, env } = await planned('-e A=$(HOME)$$ -- echo $HOME $(date)', { manifest });
  expect(container.command).toEqual(['echo', '$HOME', '$$(date)']);
  expect(env).toEqual({ A: '$$(HOME)$$$', OWN: '$(A)$$' });
});

test.each([
  ['-- new', { command: ['new'] }],
  ['--keep-entrypoint -- new', { command: ['entry'], args: ['new'] }],
  ['', { command: ['entry'], args: ['old'] }],
])('"%s" over a command and arguments', async (line, expected) => {
  const { container } = await planned(line, { manifest: aJob({ container: { command: ['entry'], args: ['old'] } }) });
  expect(container).toEqual({ name: 'main', image: 'old', ...expected });
});

test.each([
  ['', undefined, ['new', 'w']],
  ['', DEFAULT_IS_WORK, ['p', 'new']],
  ['-c proxy', DEFAULT_IS_WORK, ['new', 'w']],
  ['', { annotations: { 'kubectl.kubernetes.io/default-container': 'gone' } }, ['new', 'w']],
])('flags go to -c, else the default container, else the first (%#)', async (line, podMetadata, images) => {
  const { pod } = await planned(`--image=new ${line}`, { manifest: aJob({ pod: TWO, podMetadata }) });
  expect(pod.containers.map(({ image }) => image)).toEqual(images);
});

test('an unknown container is refused with those that exist', async () => {
  expect(await refusal('-c wrok', { manifest: aJob({ pod: TWO }) })).toMatch(/no container "wrok".*proxy and work/);
});

test('a flag does not reach a container that shares a YAML alias', async () => {
  const manifest = `apiVersion: batch/v1
kind: Job
spec:
  template:
    spec:
      containers:
        - { name: a, resources: &same { requests: { cpu: 1 } } }
        - { name: b, resources: *same }
`;
  const { pod } = await planned('--cpu=2', { manifest });
  expect(pod.containers.map(({ resources }) => resources.requests.cpu)).toEqual(['2', 1]);
});

test('a variable replaces the one of the same name, in place', async () => {
  const env = [
    { name: 'A', valueFrom: { fieldRef: {} } },
    { name: 'B', value: '$(A)$(C)' },
  ];
  const { container } = await planned('-e A=1 -e C -e A=x=y -e D=', {
    manifest: aJob({ container: { env } }),
    env: { C: 'mine' },
  });
  expect(container.env).toEqual([
    { name: 'C', value: 'mine' },
    { name: 'D', value: '' },
    { name: 'A', value: 'x=y' },
    env[1],
  ]);
});

test('secret values are in the Secret alone, unescaped', async () => {
  const { job, env, owned } = await planned('t --image=x --secret-env=A=pa$$ --secret-env=B', { env: { B: 'é\n' } });
  expect(env.A).toEqual({ secretKeyRef: { name: 't-kjob-env', key: 'A' } });
  expect(owned).toEqual([
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 't-kjob-env', namespace: 'ml' },
      type: 'Opaque',
      data: { A: 'cGEkJA==', B: 'w6kK' },
    },
  ]);
  expect(JSON.stringify(job)).not.toMatch(/pa\$|cGEk/);
});

test('the plain container flags', async () => {
  const flags =
    '--workdir=/app/ --image-pull-policy=Never --image-pull-secret=a --image-pull-secret=a --env-from=secret/s --env-from=cm/c';
  const { pod } = await planned(`--image=x ${flags}`);
  expect(pod).toEqual({
    restartPolicy: 'Never',
    imagePullSecrets: [{ name: 'a' }],
    containers: [
      {
        name: 'main',
        image: 'x',
        workingDir: '/app',
        imagePullPolicy: 'Never',
        env: [
          { name: 'PYTHONUNBUFFERED', value: '1' },
          { name: 'KJOB_NAME', valueFrom: expect.anything() },
        ],
        envFrom: [{ secretRef: { name: 's' } }, { configMapRef: { name: 'c' } }],
      },
    ],
  });
});

const GPU = 'nvidia.com/gpu';

test.each([
  ['--cpu=2 --memory=8gb --gpu=1', undefined, { cpu: '2', memory: '8G', [GPU]: '1' }, { memory: '8G', [GPU]: '1' }],
  ['--memory=1Gi --limit=memory=2Gi', undefined, { memory: '1Gi' }, { memory: '2Gi' }],
  ['--request=amd.com/gpu=2,cpu=1', undefined, { 'amd.com/gpu': '2', cpu: '1' }, { 'amd.com/gpu': '2' }],
  ['--cpu=4', { limits: { cpu: 2 } }, { cpu: '4' }, { cpu: '4' }],
  ['--cpu=500m', { limits: { cpu: 2 } }, { cpu: '500m' }, { cpu: 2 }],
  ['--limit=memory=1Gi', { requests: { memory: '2G' } }, { memory: '1Gi' }, { memory: '1Gi' }],
  ['--gpu=0', { limits: { [GPU]: 8 } }, {}, {}],
])('%s over %j', async (line, resources, requests, limits) => {
  const { container } = await planned(line, { manifest: aJob({ container: { resources } }) });
  expect(container.resources).toEqual({ requests, limits });
});

test('a request above the limit of another flag is refused', async () => {
  expect(await refusal('--image=x --cpu=2 --limit=cpu=500m')).toMatch(/request for cpu is 2, and its limit is 500m/);
});

test('--restricted covers every container, and keeps a chosen user', async () => {
  const manifest = aJob({ pod: { initContainers: [{ name: 'init' }], securityContext: { runAsUser: 7 } } });
  const { pod } = await planned('--restricted --result=/out/r --result-via=sidecar', { manifest });
  expect(pod.securityContext).toEqual({ runAsUser: 7, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  expect([...pod.initContainers, ...pod.containers].map(({ securityContext }) => securityContext)).toEqual(
    Array(3).fill({ allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } }),
  );
});

test.each([
  [{ pod: { volumes: [{ name: 'v', hostPath: { path: '/data' } }] } }, 'a volume of type hostPath'],
  [{ pod: { hostNetwork: true } }, 'hostNetwork'],
  [{ container: { securityContext: { runAsUser: 0 } } }, 'runAsUser: 0'],
  [{ container: { securityContext: { capabilities: { add: ['IPC_LOCK'] } } } }, 'the capability IPC_LOCK'],
])('--restricted refuses %j', async (parts, breach) => {
  expect(await refusal('--restricted', { manifest: aJob(parts) })).toContain(`does not allow ${breach}`);
});
