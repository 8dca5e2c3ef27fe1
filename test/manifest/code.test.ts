import { expect, test } from 'vitest';
import { splitArchive } from '../../src/manifest/code.ts';
import { buildPlan } from '../../src/manifest/build-plan.ts';
import { noSubmitFlags } from '../../src/manifest/flags.ts';
import { parseSettings } from '../../src/manifest/settings/settings.ts';
import { differences } from '../../src/manifest/submission.ts';
import { aJob, asCreated, folderWith, partsOf, plan, planned, refusal } from './planning.ts';

const codeFlag = (content = '1') => `--code=${folderWith({ 'a.py': content })}`;
const namesOf = (objects) => objects.map((object) => object.metadata?.name ?? object.name);
const chunksIn = (pod) => pod.volumes.flatMap(({ projected }) => projected?.sources.map((s) => s.configMap.name) ?? []);

test('the code is unpacked into a writable working directory, from ConfigMaps that the Job owns', async () => {
  const { job, pod, container, owned } = await planned(`train --image=x ${codeFlag()}`);
  expect(container).toMatchObject({
    workingDir: '/workspace',
    volumeMounts: [{ name: 'kjob-code', mountPath: '/workspace' }],
  });
  expect(pod.volumes[0]).toEqual({ name: 'kjob-code', emptyDir: {} });
  expect(pod.initContainers).toMatchObject([{ name: 'kjob-code', image: 'busybox:1.35' }]);
  expect(owned).toMatchObject([{ immutable: true, metadata: { name: expect.stringMatching(/^train-kjob-code-/) } }]);
  expect(chunksIn(pod)).toEqual(namesOf(owned));
  expect(job.metadata.annotations['kubectl-kjob/code']).toMatch(/^{"version":1,"digest":"\w{64}"}$/);
});

test("the init container comes first, and has the program's CPU, memory and security context", async () => {
  const manifest = aJob({ pod: { initContainers: [{ name: 'fetch', image: 'x' }] }, container: { workingDir: '/a' } });
  const flags = `${codeFlag()} --restricted --cpu=2 --memory=1Gi --gpu=1 --helper-image=mirror/busybox --workdir=/src`;
  const { pod, container } = await planned(flags, { manifest });
  expect(namesOf(pod.initContainers)).toEqual(['kjob-code', 'fetch']);
  expect(pod.initContainers[0]).toMatchObject({ image: 'mirror/busybox', securityContext: container.securityContext });
  expect(pod.initContainers[0].resources).toEqual({ requests: { cpu: '2', memory: '1Gi' }, limits: { memory: '1Gi' } });
  expect(container.volumeMounts).toContainEqual({ name: 'kjob-code', mountPath: '/src' });
});

test('on OpenShift it leaves the user id to the cluster', async () => {
  const manifest = aJob({ pod: { securityContext: { runAsNonRoot: true } } });
  const userOf = async (isOpenShift) =>
    (await planned(codeFlag(), { manifest, assignsUserIds: async () => isOpenShift })).pod.initContainers[0]
      .securityContext?.runAsUser;
  expect([await userOf(false), await userOf(true)]).toEqual([65534, undefined]);
});

test('mounts, uploads and a result can be inside the folder, but not in its place', async () => {
  const inside = `--mount=pvc/data:/workspace/data --upload=${folderWith({ x: '' })}/x --result=/workspace/out`;
  const { pod, container } = await planned(`--image=x ${codeFlag()} ${inside}`);
  expect(container.volumeMounts.map(({ mountPath }) => mountPath)).toEqual([
    '/workspace',
    '/workspace/data',
    '/workspace/x',
  ]);
  expect([container.terminationMessagePath, namesOf(pod.initContainers)]).toEqual(['/workspace/out', ['kjob-code']]);
  expect(await refusal(`--image=x ${codeFlag()} --mount=pvc/data:/workspace`)).toMatch(/^--code goes to \/workspace/);
  expect(await refusal(`--image=x ${codeFlag()} --workdir=/`)).toMatch(/^nothing can be mounted at \//);
});

test("a sweep's points share one copy, and a copy of a point gets its own", async () => {
  const { jobs } = await plan(`tune --image=x ${codeFlag()} --matrix=N=1,2`);
  expect(jobs.map(({ owned }) => owned)).toEqual([[], []]);
  expect(jobs.map((point) => chunksIn(partsOf(point).pod))).toEqual(jobs.map(() => namesOf(jobs[0].shared)));
  const objects = [...asCreated(jobs[1]), ...jobs[1].shared];
  const { pod, owned } = await planned('again --from=job/tune-1', { objects });
  expect(namesOf(owned)).toEqual(namesOf(jobs[1].shared).map((name) => name.replace('tune', 'again')));
  expect([chunksIn(pod), owned[0].binaryData]).toEqual([namesOf(owned), jobs[1].shared[0].binaryData]);
});

test('a copy of a Job keeps its folder, follows new resources, and can have new code', async () => {
  const [first] = (await plan(`old --image=x ${codeFlag()} --workdir=/src --memory=8Gi --helper-image=own`)).jobs;
  const objects = asCreated(first);
  const smaller = await planned('new --from=job/old --memory=1Gi', { objects });
  expect(smaller.pod.initContainers).toMatchObject([{ image: 'own', resources: { limits: { memory: '1Gi' } } }]);
  const { pod, container, owned } = await planned(`new --from=job/old ${codeFlag('2')}`, { objects });
  expect(pod.initContainers).toMatchObject([{ image: 'own' }]);
  expect([container.workingDir, container.volumeMounts.length, pod.volumes.length]).toEqual(['/src', 1, 2]);
  expect(chunksIn(pod)).toEqual(namesOf(owned));
  expect(owned[0].binaryData).not.toEqual(first.owned[0].binaryData);
});

test('--reattach compares the digest of the files, and neither the archive nor the commit', () => {
  const settings = parseSettings({ command: [], flags: { ...noSubmitFlags(), image: 'x' } }, { env: {} });
  const source = { drafts: [{ job: aJob(), owned: [], named: true }], companions: [], notices: [] };
  const jobWith = (archive, mark) => {
    const code = { ...splitArchive(archive), files: [], mark: { version: 1, ...mark } };
    return buildPlan(settings, { source, uploads: [], code, notices: [] }).jobs[0].job;
  };
  const job = jobWith(Buffer.alloc(1), { digest: 'a' });
  const commit = { id: 'f'.repeat(40), hasLocalChanges: true };
  expect(differences(job, jobWith(Buffer.alloc(2e6), { digest: 'a', commit }))).toEqual([]);
  expect(differences(job, jobWith(Buffer.alloc(1), { digest: 'b' }))).toEqual(['code']);
});
