import { expect, test } from 'vitest';
import { differences } from '../../src/manifest/submission.ts';
import { aJob, asCreated, folderWith, partsOf, plan, planned } from './planning.ts';

const OWN_NAME = { fieldRef: { fieldPath: "metadata.labels['job-name']" } };
const podOverride = (spec) => `--overrides=${JSON.stringify({ spec: { template: { spec } } })}`;
const sharedMemoryOf = ({ pod, container }) =>
  (container.volumeMounts ?? [])
    .filter(({ mountPath }) => mountPath.startsWith('/dev'))
    .map((mount) => pod.volumes.find(({ name }) => name === mount.name))
    .map(({ name: _name, ...source }) => source);

test('--image gets unbuffered output and its own name, and a manifest stays as written', async () => {
  const { env, pod } = await planned('job --image=x --gpu=0');
  expect(env).toEqual({ PYTHONUNBUFFERED: '1', KJOB_NAME: OWN_NAME });
  expect(pod.volumes).toBeUndefined();
  const fromManifest = await planned('--image=x --gpu=1', { manifest: aJob() });
  expect([fromManifest.env, fromManifest.pod.volumes]).toEqual([{}, undefined]);
});

test.each(['--gpu=2', '--limit=nvidia.com/gpu=2', '--gpu=2 --nodes=2', '--gpu=2 --matrix=A=1,2 -c other'])(
  '%s gets a process for each GPU, and shared memory, once',
  async (flags) => {
    for (const parts of (await plan(`job --image=x ${flags}`)).jobs.map(partsOf)) {
      expect(parts.container.env.filter(({ name }) => name === 'PET_NPROC_PER_NODE')).toEqual([
        { name: 'PET_NPROC_PER_NODE', value: '2' },
      ]);
      expect(sharedMemoryOf(parts)).toEqual([{ emptyDir: { medium: 'Memory' } }]);
    }
  },
);

test.each(['PYTHONUNBUFFERED', 'KJOB_NAME', 'PET_NPROC_PER_NODE'])("the user's own %s wins", async (name) => {
  const file = `${folderWith({ 'a.env': `${name}=7\n` })}/a.env`;
  const objects = [{ kind: 'ConfigMap', metadata: { name: 'mine' }, data: { [name]: '7' } }];
  const entries = async (flag) =>
    (await planned(`job --image=x --gpu=2 ${flag}`, { objects })).container.env.filter((one) => one.name === name);
  const override = podOverride({ containers: [{ name: 'main', env: [{ name, value: '7' }] }] });
  for (const flag of [`-e ${name}=7`, `--env-file=${file}`, `--matrix=${name}=7,8`, override]) {
    expect(await entries(flag)).toEqual([{ name, value: '7' }]);
  }
  expect(await entries(`--secret-env=${name}=7`)).toEqual([{ name, valueFrom: { secretKeyRef: expect.anything() } }]);
  expect(await entries('--env-from=configmap/mine')).toEqual([]);
});

test.each([
  ['--shm-size=1Gi', [{ emptyDir: { medium: 'Memory', sizeLimit: '1Gi' } }]],
  ['--mount=pvc/fast:/dev/shm/', [{ persistentVolumeClaim: { claimName: 'fast' } }]],
  [podOverride({ hostIPC: true }), []],
  [
    podOverride({
      volumes: [{ name: 'dev', hostPath: { path: '/dev' } }],
      containers: [{ name: 'main', volumeMounts: [{ name: 'dev', mountPath: '/dev' }] }],
    }),
    [{ hostPath: { path: '/dev' } }],
  ],
])("the user's own shared memory wins: %s", async (flag, expected) => {
  expect(sharedMemoryOf(await planned(`job --image=x --gpu=1 ${flag}`))).toEqual(expected);
});

test('pods that get no job-name label get the name as a value', async () => {
  expect((await planned('job --image=x --overrides={"spec":{"manualSelector":true}}')).env.KJOB_NAME).toBe('job');
});

test.each([
  ['', '', '2'],
  ['', '--gpu=4', '4'],
  ['', '--gpu=0', undefined],
  ['', '--gpu=4 -e PET_NPROC_PER_NODE=2', '2'],
  ['-e PET_NPROC_PER_NODE=1', '--gpu=4', '1'],
])('a copy of "--gpu=2 %s" with "%s" has %s processes, and its own name', async (first, second, count) => {
  const objects = asCreated((await plan(`old --image=x --gpu=2 ${first}`)).jobs[0]);
  const { env, spec } = await planned(`new --from=job/old ${second}`, { objects });
  expect([env.PET_NPROC_PER_NODE, env.KJOB_NAME]).toEqual([count, OWN_NAME]);
  expect(spec.template.metadata.labels?.['job-name']).toBeUndefined();
});

test.each(['--gpu=2', '--gpu=2 -e PYTHONUNBUFFERED=1 -e PET_NPROC_PER_NODE=2 --shm-size=1Gi'])(
  'a saved dry run of "%s" is the same submission',
  async (flags) => {
    const { job } = await planned(`job --image=x ${flags}`);
    expect(differences((await planned('', { manifest: job })).job, job)).toEqual([]);
  },
);
