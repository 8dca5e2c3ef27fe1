import { expect, test } from 'vitest';
import { aJob, planned, refusal } from './planning.ts';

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
  ['--image=x --result=/data --mount=pvc/d:/data', 34, /where a volume is mounted/],
])('%s on 1.%i is refused', async (line, minor, message) => {
  expect(await refusal(line, { minor })).toMatch(message);
});

test.each([
  ['', undefined],
  ['--gpu=1', undefined],
  ['--cpu=2', { requests: { cpu: '0' } }],
  ['--limit=cpu=2 --memory=1Gi', { requests: { cpu: '0', memory: '0' }, limits: { cpu: '250m', memory: '64Mi' } }],
])('beside "%s" the sidecar has the resources %j', async (flags, expected) => {
  expect((await planned(sidecar('/out/r', flags))).pod.initContainers[0].resources).toEqual(expected);
});
