import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { trainJobKind } from '../../src/kinds/train-job.ts';
import { test as inProcessTest } from '../support/in-process.ts';
import { trainJobOf } from '../support/parents/ranks.ts';

const TRAINER = { image: 'torch:2', command: ['torchrun', 'train.py'] };

/** `submit` runs `run -d -f`, by default on a TrainJob with a command. */
const test = inProcessTest.extend({
  async submit({ server, sandbox, kjob }, use) {
    server.serve('jobsets', 'trainjobs');
    sandbox.write('project/train.py', 'print(1)');
    await use((flags, manifest = trainJobOf(TRAINER)) =>
      kjob(
        `run -d -f ${sandbox.write('train.json', manifest)} ${flags.replace('DIR', `${sandbox.dir}/project`)}`.trim(),
      ),
    );
  },
});

const patchedPod = ({ spec }) =>
  spec.runtimePatches.at(-1).trainingRuntimeSpec.template.spec.replicatedJobs[0].template.spec.template.spec;

test.for([
  ['Complete', 'True', 'Complete'],
  ['Failed', 'True', 'Failed'],
  ['Failed', 'False', undefined],
  ['Completed', 'True', undefined],
])('the condition %s=%s is the verdict %s', ([type, status, verdict]) => {
  expect(trainJobKind.summarize({ status: { conditions: [{ type, status }] } }, 'train').verdict?.type).toBe(verdict);
});

test('the flags that spec.trainer can hold go there, and add no patch', async ({ server, submit }) => {
  const flags = '-e A=1 --image torch:3 --gpu 2 --nodes 4 --deadline 1h --queue main -- python other.py';
  server.put('localqueues', { metadata: { name: 'main' }, spec: { clusterQueue: 'gpu' } });
  await submit(flags).expect({ code: 0 });
  const { metadata, spec } = server.get('trainjobs', 'train');
  const gpus = { 'nvidia.com/gpu': '2' };
  expect(metadata.labels).toMatchObject({ 'kueue.x-k8s.io/queue-name': 'main' });
  expect(spec).toEqual({
    runtimeRef: { kind: 'TrainingRuntime', name: 'torch' },
    suspend: true,
    activeDeadlineSeconds: 3600,
    trainer: {
      image: 'torch:3',
      command: ['python', 'other.py'],
      env: [{ name: 'A', value: '1' }],
      numNodes: 4,
      resourcesPerNode: { requests: gpus, limits: gpus },
    },
  });
});

test("the others become a runtime patch, after the user's and without Kueue's", async ({ server, submit }) => {
  const runtimePatches = [{ manager: 'example.com/team' }, { manager: 'kueue.x-k8s.io/manager' }];
  await submit('--node-selector zone=a --shm-size 1Gi', trainJobOf(TRAINER, { runtimePatches })).expect({ code: 0 });
  const trainJob = server.get('trainjobs', 'train');
  expect(trainJob.spec.runtimePatches.map(({ manager }) => manager)).toEqual(['example.com/team', 'kubectl-kjob/run']);
  expect(patchedPod(trainJob)).toEqual({
    nodeSelector: { zone: 'a' },
    volumes: [{ name: 'kjob-shm-0', emptyDir: { medium: 'Memory', sizeLimit: '1Gi' } }],
    containers: [{ name: 'node', volumeMounts: [{ name: 'kjob-shm-0', mountPath: '/dev/shm' }] }],
  });
});

test('with --code, its command unpacks the project and then runs in it', async ({ server, sandbox, submit }) => {
  const [archive, folder] = [join(sandbox.dir, 'archive'), join(sandbox.dir, 'work')];
  await submit(`--code DIR --workdir ${folder} -- cp train.py copy.py`).expect({ code: 0 });
  const trainJob = server.get('trainjobs', 'train');
  expect(Object.keys(patchedPod(trainJob)).sort()).toEqual(['containers', 'volumes']);
  const { binaryData, metadata } = server.get('configmaps', server.names('configmaps')[0]);
  expect(metadata.ownerReferences).toMatchObject([{ kind: 'TrainJob', name: 'train' }]);

  for (const path of [archive, folder]) mkdirSync(path);
  writeFileSync(join(archive, 'part-00'), binaryData['part-00'], 'base64');
  const [shell, ...args] = trainJob.spec.trainer.command.map((argument) =>
    argument.replaceAll('$$', '$').replace('/kjob-code-archive', archive),
  );
  expect(spawnSync(shell, args, { encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
  expect(readFileSync(join(folder, 'copy.py'), 'utf8')).toBe('print(1)');
});

test('--log-to wraps the command inside the script that unpacks the code', async ({ server, submit }) => {
  await submit('--code DIR --log-to pvc/logs').expect({ code: 0 });
  const trainJob = server.get('trainjobs', 'train');
  expect(trainJob.spec.trainer.command.join(' ')).toMatch(
    /^sh -c [^]* kjob-start \w+ \/workspace \/bin\/sh -c [^]* train.py$/,
  );
  expect(patchedPod(trainJob).initContainers).toBeUndefined();
});

test('a saved TrainJob takes new code in place of the old', async ({ server, sandbox, submit }) => {
  await submit('--code DIR').expect({ code: 0 });
  const first = server.get('trainjobs', 'train');
  sandbox.write('project/train.py', 'print(2)');
  await submit('again --code DIR', first).expect({ code: 0 });
  const second = server.get('trainjobs', 'again');
  expect(second.spec.trainer.command).toHaveLength(first.spec.trainer.command.length);
  expect(second.spec.trainer.command).not.toEqual(first.spec.trainer.command);
  expect(patchedPod(second).containers).toEqual(patchedPod(first).containers);
  expect(JSON.stringify(patchedPod(second).volumes)).not.toContain('train-kjob-code');
});

test('--reattach takes the same submission, and refuses other variables or code', async ({
  server,
  sandbox,
  submit,
}) => {
  await submit('--code DIR -e A=1').expect({ code: 0 });
  await submit('--code DIR -e A=1 --reattach').expect({ code: 0 });
  await submit('--code DIR -e A=2 --reattach').expect({ code: 125 });
  sandbox.write('project/train.py', 'print(2)');
  await submit('--code DIR -e A=1 --reattach').expect({ code: 125 });
  expect(server.names('trainjobs')).toEqual(['train']);
  expect(server.names('configmaps')).toHaveLength(1);
});

test.for([
  ['--retries 2', TRAINER, /--retries cannot be used with a TrainJob: that is set in its runtime/],
  ['--env-from secret/keys', TRAINER, /--env-from cannot be used with a TrainJob/],
  ['--code DIR', { image: 'torch:2' }, /TrainJob "train" must name its command/],
  ['--code DIR', { command: ['tune', 'run'] }, /"tune run" cannot take --code/],
  ['', { env: 'A=1' }, /env/],
])('refuses %s with %j', async ([flags, trainer, stderr], { server, submit }) => {
  await submit(flags, trainJobOf(trainer)).expect({ code: 125, stderr });
  expect(server.writes).toEqual([]);
});
