import { expect, test } from 'vitest';
import { aJob, partsOf, plan, planned, refusal } from './planning.ts';

const sidecar = (path, flags = '') => `--image=x --result=${path} --result-via=sidecar ${flags}`;

test('a result by message is the termination message, never the log', async () => {
  const manifest = aJob({ container: { terminationMessagePolicy: 'FallbackToLogsOnError' } });
  const { job, container } = await planned('--result=/out/r', { manifest });
  expect(container).toMatchObject({ terminationMessagePath: '/out/r', terminationMessagePolicy: 'File' });
  expect(job.metadata.annotations['kubectl-kjob/result']).toBe(
    '{"version":1,"via":"message","path":"/out/r","container":"main"}',
  );
});

test.each([
  ['/airflow/xcom/return.json', '', '/airflow/xcom'],
  ['/tmp/result', '', '/tmp'],
  ['/result', '', '/result'],
  ['/app/result', '', '/app/result'],
  ['/home/ann/result', '', '/home/ann/result'],
  ['/project/result', '--workdir=/project', '/project/result'],
  ['/project/result', '-- python /project/train.py', '/project/result'],
])('the sidecar shares %s (%s) at %s', async (path, flags, mountPath) => {
  const { container, pod, notices } = await planned(sidecar(path, flags));
  expect(container.volumeMounts).toEqual([{ name: 'kjob-result', mountPath, subPath: 'shared' }]);
  expect(pod.initContainers[0].command.at(-1)).toBe(mountPath === path ? 'file' : 'folder');
  expect(notices).toEqual(mountPath === path ? [expect.stringMatching(/in place/)] : []);
});

test('a result on a volume stays on that volume', async () => {
  const { container, pod } = await planned(
    sidecar('/data/runs/r', '--mount=pvc/data:/data --helper-image=mirror/busybox'),
  );
  const [helper] = pod.initContainers;
  expect(container.volumeMounts).toEqual([{ name: 'kjob-mount-0', mountPath: '/data' }]);
  expect(helper.volumeMounts).toContainEqual({ name: 'kjob-mount-0', mountPath: '/kjob-source' });
  expect([helper.image, helper.restartPolicy, helper.command.at(-2)]).toEqual([
    'mirror/busybox',
    'Always',
    '/kjob-source/runs/r',
  ]);
});

test.each([
  [{ container: { securityContext: { runAsUser: 7, privileged: true } } }, { runAsUser: 7 }],
  [{ pod: { securityContext: { runAsNonRoot: true } } }, { runAsUser: 65534 }],
  [{}, undefined],
])('beside %j the sidecar runs as %j', async (parts, expected) => {
  expect((await planned(sidecar('/out/r'), { manifest: aJob(parts) })).pod.initContainers[0].securityContext).toEqual(
    expected,
  );
});

test.each([
  [sidecar('/out/r'), 28, /needs Kubernetes 1.29, and this is 1.28/],
  ['--image=x --result=/conf/r --mount=configmap/c:/conf', 34, /\/conf\/r is inside \/conf, which is read-only/],
  ['--image=x --result=/data/r --mount=pvc/d:/data', 28, /is on a volume, which needs Kubernetes 1.29/],
  ['--image=x --result=/data --mount=pvc/d:/data', 34, /where a volume is mounted/],
])('%s on 1.%i is refused', async (line, minor, message) => {
  expect(await refusal(line, { minor })).toMatch(message);
});

test.each([
  ['', undefined],
  ['--gpu=1', undefined],
  ['--cpu=2', { requests: { cpu: '0' } }],
  [
    '--cpu=1 --limit=cpu=2 --memory=1Gi',
    { requests: { cpu: '0', memory: '0' }, limits: { cpu: '250m', memory: '64Mi' } },
  ],
])('beside "%s" the sidecar has the resources %j', async (flags, expected) => {
  expect((await planned(sidecar('/out/r', flags))).pod.initContainers[0].resources).toEqual(expected);
});

const CLAIM = { persistentVolumeClaim: { claimName: 'data' } };
const withVolume = (source, mount = {}, container = {}) =>
  aJob({
    pod: { volumes: [{ name: 'data', ...source }] },
    container: { volumeMounts: [{ name: 'data', mountPath: '/data', ...mount }], ...container },
  });
const argumentsOf = (pod) => pod.initContainers.find(({ name }) => name === 'kjob-result').command.slice(4);

test.each([
  [CLAIM, {}],
  [CLAIM, { subPath: 'team/a' }],
  [{ nfs: { server: 'files', path: '/' } }, {}],
  [{ hostPath: { path: '/scratch' } }, {}],
])('no termination message is mounted over a result on %j with %j', async (source, mount) => {
  const { job, pod, container } = await planned('--result=/data/runs/r', { manifest: withVolume(source, mount) });
  expect([container.terminationMessagePath, container.volumeMounts.length]).toEqual([undefined, 1]);
  expect(pod.initContainers[0].volumeMounts[1]).toEqual({ name: 'data', mountPath: '/kjob-source', ...mount });
  expect(argumentsOf(pod)).toEqual(['message', '', '/kjob-source/runs/r', 'volume']);
  expect(JSON.parse(job.metadata.annotations['kubectl-kjob/result'])).toMatchObject({ container: 'kjob-result' });
});

test('a volume that --overrides mounts counts too', async () => {
  const { spec } = withVolume(CLAIM);
  const { pod } = await planned(['--image=x', '--result=/data/r', `--overrides=${JSON.stringify({ spec })}`], {
    manifest: aJob(),
  });
  expect(argumentsOf(pod)).toEqual(['message', '', '/kjob-source/r', 'volume']);
});

test('an emptyDir needs the sidecar only if another container can see it', async () => {
  const manifest = withVolume({ emptyDir: {} });
  expect((await planned('--result=/data/r', { manifest })).container.terminationMessagePath).toBe('/data/r');
  const { containers } = manifest.spec.template.spec;
  containers.push({ ...containers[0], name: 'uploader' });
  expect(argumentsOf((await planned('--result=/data/r', { manifest })).pod).at(-1)).toBe('folder');
});

test.each(['--array=2', '--matrix=A=1,2'])('with %s, pods on one claim keep their results apart', async (flag) => {
  const { pod, container, notices } = await planned(`--result=/data/r ${flag}`, { manifest: withVolume(CLAIM) });
  expect(container.volumeMounts[1]).toEqual({ name: 'kjob-result', mountPath: '/data/r', subPath: 'shared' });
  expect(argumentsOf(pod)).toEqual(['message', '/kjob-source/r', '/kjob/shared', 'file']);
  expect(notices).toContainEqual(expect.stringMatching(/several pods write \/data\/r/));
});

test('the sidecar gets the variables of a subPathExpr, and no others', async () => {
  const env = Object.entries({ PATH: '/opt/bin', TEAM: 'a', DIR: '$(TEAM)/runs' }).map(([name, value]) => ({
    name,
    value,
  }));
  const manifest = withVolume(CLAIM, { subPathExpr: '$(DIR)/$(LR)' }, { env });
  const [helper] = partsOf((await plan('--result=/data/r --matrix=LR=1,2', { manifest })).jobs[1]).pod.initContainers;
  expect(helper.volumeMounts[1].subPathExpr).toBe('$(DIR)/$(LR)');
  expect(helper.env).toEqual([{ name: 'LR', value: '2' }, env[1], env[2]]);
});

test('the sidecar starts before an init container that writes the result', async () => {
  const manifest = aJob({ pod: { initContainers: ['fetch', 'score'].map((name) => ({ name, image: 'x' })) } });
  const { pod } = await planned('-c score --result=/out/r --result-via=sidecar', { manifest });
  expect(pod.initContainers.map(({ name }) => name)).toEqual(['fetch', 'kjob-result', 'score']);
});
