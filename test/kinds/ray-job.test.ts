import { expect } from 'vitest';
import { rayJobKind } from '../../src/kinds/ray-job.ts';
import { test as inProcessTest } from '../support/in-process.ts';

const template = { spec: { containers: [{ name: 'ray', image: 'ray:2' }] } };
const rayClusterSpec = { headGroupSpec: { template }, workerGroupSpecs: [{ groupName: 'gpu', template }] };
const rayJob = (spec = { rayClusterSpec }, status = undefined) => ({
  apiVersion: 'ray.io/v1',
  kind: 'RayJob',
  metadata: { name: 'train' },
  spec: { entrypoint: 'python train.py', ...spec },
  status,
});

/** `submit` runs `run -d -f`, by default on a RayJob with a head and one group of workers. */
const test = inProcessTest.extend({
  async submit({ server, sandbox, kjob }, use) {
    server.serve('rayjobs');
    sandbox.write('project/train.py', 'print(1)');
    await use((flags, manifest = rayJob()) =>
      kjob(`run -d -f ${sandbox.write('ray.json', manifest)} ${flags.replace('DIR', `${sandbox.dir}/project`)}`.trim()),
    );
  },
});

const exited = (code) => `Job entrypoint command failed with exit code ${code}, last available logs:\nsecret`;

test.for([
  [{ jobDeploymentStatus: 'Complete', jobStatus: 'SUCCEEDED' }, 0, /succeeded/],
  [{ jobDeploymentStatus: 'Complete', jobStatus: 'STOPPED' }, 1, /stopped through Ray.*gives no exit code/],
  [{ jobDeploymentStatus: 'Failed', reason: 'AppFailed', message: exited(3) }, 3, /exited with code 3\n/],
  [{ jobDeploymentStatus: 'Failed', reason: 'AppFailed', message: exited(-9) }, 137, /exited with code 137/],
  [
    { jobDeploymentStatus: 'Failed', message: `no worker\n${exited(3)}` },
    1,
    /no worker; the RayJob gives no exit code/,
  ],
  [{ jobDeploymentStatus: 'Failed', jobStatus: 'SUCCEEDED', reason: 'SubmissionFailed' }, 1, /SubmissionFailed/],
  [{ jobDeploymentStatus: 'Failed', reason: 'DeadlineExceeded' }, 124, /deadline/],
  [{ jobDeploymentStatus: 'ValidationFailed', message: 'The RayJob spec is invalid' }, 1, /spec is invalid/],
])('wait on the status %j exits with %i', async ([status, code, stderr], { server, kjob }) => {
  server.serve('rayjobs');
  server.put('rayjobs', rayJob(undefined, status));
  await kjob('wait rayjob/train').expect({ code, stderr });
});

test.for([
  [{ jobDeploymentStatus: 'Running', jobStatus: 'FAILED' }, 0],
  [{ jobDeploymentStatus: 'Running', jobStatus: 'SUCCEEDED' }, 0],
  [{ jobDeploymentStatus: 'Retrying', jobStatus: 'FAILED', failed: 1 }, 0],
  [{ failed: 1 }, 0],
  [{ jobDeploymentStatus: 'Initializing', failed: 1 }, 1],
  [{ jobDeploymentStatus: 'Suspended', failed: 1 }, 1],
])('the status %j is no verdict, after %i restarts', ([status, restarts]) => {
  const summary = rayJobKind.summarize({ status }, 'train');
  expect([summary.verdict, summary.restarts]).toEqual([undefined, restarts]);
});

test("status shows the head's image and the entrypoint", async ({ server, kjob }) => {
  server.serve('rayjobs');
  server.put('rayjobs', rayJob());
  const { json } = await kjob('status train -o json').expect({ code: 0 });
  expect(json).toMatchObject({ kind: 'RayJob', image: 'ray:2', command: ['sh', '-c', 'python train.py'] });
});

test("the pods of a cluster that it only borrows are not the RayJob's", () => {
  const borrowing = rayJob({ clusterSelector: { 'ray.io/cluster': 'team' } }, { rayClusterName: 'team' });
  expect(rayJobKind.summarize(borrowing, 'train').podSelectors).toEqual(['job-name=train']);
});

test('the flags reach the head and the workers, and COMMAND the entrypoint', async ({ server, submit }) => {
  server.put('localqueues', { metadata: { name: 'main' }, spec: { clusterQueue: 'gpu' } });
  await submit('-e A=1 --code DIR --queue main --retries 2 --deadline 1m -- python other.py --lr=0.1').expect({
    code: 0,
  });
  const { spec } = server.get('rayjobs', 'train');
  expect(spec).toMatchObject({
    entrypoint: 'python other.py --lr=0.1',
    backoffLimit: 2,
    activeDeadlineSeconds: 60,
    suspend: true,
    shutdownAfterJobFinishes: true,
  });
  for (const { template } of [spec.rayClusterSpec.headGroupSpec, spec.rayClusterSpec.workerGroupSpecs[0]]) {
    expect(template.spec.initContainers).toMatchObject([{ name: 'kjob-code' }]);
    expect(template.spec.containers).toMatchObject([{ env: [{ name: 'A', value: '1' }], workingDir: '/workspace' }]);
    expect(template.spec.containers[0].command).toBeUndefined();
  }
  expect(server.names('configmaps')).toHaveLength(1);
});

test('--reattach takes the same submission, and refuses another entrypoint', async ({ server, submit }) => {
  await submit('-- python a.py').expect({ code: 0 });
  await submit('--reattach -- python a.py').expect({ code: 0 });
  await submit('--reattach -- python b.py').expect({ code: 125 });
  expect(server.get('rayjobs', 'train').spec.entrypoint).toBe('python a.py');
});

test('one that borrows a cluster is submitted, but takes no flag for pods', async ({ server, submit }) => {
  const borrowing = rayJob({ clusterSelector: { 'ray.io/cluster': 'team' } });
  await submit('-e A=1', borrowing).expect({ code: 125, stderr: /has no pods of its own/ });
  await submit('', borrowing).expect({ code: 0 });
  expect(server.get('rayjobs', 'train').spec).toEqual(borrowing.spec);
});

test.for([
  ['--ttl 1h', rayJob(), /--ttl cannot be used with a RayJob/],
  ['-- python -c print(1)', rayJob(), /cannot have the argument "print\(1\)"/],
  ['', rayJob({}), /group "head" has no containers/],
])('refuses %s', async ([flags, manifest, stderr], { server, submit }) => {
  await submit(flags, manifest).expect({ code: 125, stderr });
  expect(server.writes).toEqual([]);
});

test('suspend refuses one that KubeRay would fail for it', async ({ server, kjob }) => {
  server.serve('rayjobs');
  const stored = server.put('rayjobs', rayJob(undefined, { jobDeploymentStatus: 'Running' }));
  await kjob('suspend rayjob/train').expect({ code: 125, stderr: /shutdownAfterJobFinishes/ });
  expect(server.writes).toEqual([]);
  server.patch('rayjobs', stored, { spec: { shutdownAfterJobFinishes: true } });
  await kjob('suspend rayjob/train').expect({ code: 0 });
  expect(server.get('rayjobs', 'train').spec.suspend).toBe(true);
});
