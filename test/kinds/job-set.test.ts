import { describe, expect } from 'vitest';
import { silence } from '../support/api-server/faults.ts';
import { shellJobSet } from '../support/api-server/job-set-controller.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { conforming, conformingLines } from '../support/schema.ts';

const linesOf = ({ stdout }) => stdout.trimEnd().split('\n').sort();

test('every line of every attempt is printed once, and the last failure gives the exit code', async ({
  kjob,
  clock,
  jobs,
  jobSets,
}) => {
  jobSets.add();
  const run = kjob('watch jobset/set --prefix=never');
  for (const [label, exitCode] of [
    ['first', 3],
    ['second', 7],
  ] as const) {
    jobSets.start('set', label);
    await clock.advance(5 * SECOND);
    jobs.finish('set-worker-0', { exitCode });
    await clock.advance(SECOND);
    if (label === 'first') jobSets.restart();
    else jobSets.end('set', 'set-worker-0');
    await clock.advance(SECOND);
  }
  await run.expect({ code: 7 });
  expect(linesOf(run)).toEqual([
    'set-leader-0 first',
    'set-leader-0 second',
    'set-worker-0 first',
    'set-worker-0 second',
  ]);
  expect(run.stderr).toContain(
    'kjob: group worker, rank 0: container main exited with code 3; the JobSet starts again (restart 1)\n',
  );
  expect(run.stderr).toMatch(
    /failed after \w+: group worker, rank 0: container main exited with code 7 \(after 1 restart\)\n$/,
  );
});

describe('only its own verdict decides', () => {
  test('so Jobs that have all ended do not end the wait', async ({ kjob, clock, jobs, jobSets }) => {
    jobSets.add();
    const run = kjob('wait set');
    jobs.finish('set-leader-0');
    jobs.finish('set-worker-0', { exitCode: 3 });
    await clock.advance(5 * MINUTE);
    expect(run.code).toBeUndefined();
    jobSets.restart();
    jobSets.end();
    await run.expect({ code: 0 });
  });

  test('so a success policy completes it while a Job runs', async ({ kjob, clock, jobs, jobSets }) => {
    jobSets.add();
    jobSets.start();
    const run = kjob('wait set -o json');
    await clock.advance(SECOND);
    jobs.finish('set-leader-0');
    jobSets.end();
    await run.expect({ code: 0 });
    expect(conformingLines('event', run.stdout).at(-1)).toMatchObject({
      kind: 'JobSet',
      job: 'set',
      state: 'succeeded',
    });
  });

  test('and blames the Job that it names, though another failed first', async ({ kjob, clock, jobs, jobSets }) => {
    jobSets.add('set', {}, { leader: {}, worker: { replicas: 2 } });
    jobs.finish('set-leader-0', { exitCode: 3 });
    await clock.advance(2 * SECOND);
    jobs.finish('set-worker-1', { exitCode: 4 });
    jobSets.end('set', 'set-worker-1');
    await kjob('wait set').expect({
      code: 4,
      stderr: /group worker, replica 1, rank 0: container main exited with code 4/,
    });
  });
});

test('the exit code is found although the watches of Jobs and pods lag', async ({
  kjob,
  server,
  clock,
  jobs,
  jobSets,
}) => {
  jobSets.add();
  jobSets.start();
  server.intercept('watch jobs,pods', silence);
  const run = kjob('wait set');
  await clock.advance(SECOND);
  jobs.finish('set-worker-0', { exitCode: 7 });
  jobSets.end('set', 'set-worker-0');
  await run.expect({ code: 7 });
});

test('the Jobs of an earlier JobSet of its name are not its own', async ({ kjob, server, jobs, jobSets }) => {
  const old = jobSets.add('set', {}, { old: {} });
  jobs.start('set-old-0', 'stale');
  server.remove('jobsets', old);
  jobSets.add();
  jobSets.start('set', 'new');
  expect(linesOf(await kjob('logs set --prefix=never').expect({ code: 0 }))).toEqual([
    'set-leader-0 new',
    'set-worker-0 new',
  ]);
});

test('afterwards, status counts the restarts and logs says what is gone', async ({ kjob, clock, jobs, jobSets }) => {
  jobSets.add();
  for (let restart = 1; restart <= 2; restart++) {
    await clock.advance(MINUTE);
    jobSets.restart();
  }
  jobSets.start('set', 'third');
  jobs.finish('set-worker-0', { exitCode: 7 });
  jobSets.end('set', 'set-worker-0');
  expect(conforming('status', (await kjob('status set -o json').expect({ code: 0 })).stdout)).toMatchObject({
    kind: 'JobSet',
    owner: null,
    state: 'failed',
    exitCode: 7,
    restarts: 2,
    attempts: [{ reason: 'Restarted' }, { reason: 'Error' }],
    pods: [{ name: 'set-worker-0-0', group: 'worker' }],
  });
  await kjob('status set').expect({
    code: 0,
    stdout: /^JobSet: +set in ml\n.*kubectl kjob logs jobset\/set -n ml\n$/s,
  });
  await kjob('logs set').expect({
    code: 0,
    stdout: '[set-worker-0-0/main] set-worker-0 third\n',
    stderr: /logs of 2 earlier attempts are missing.*logs of 1 pod may be missing/,
  });
});

test('--log-dir keeps the attempts that a restart deleted', async ({ kjob, sandbox, clock, jobSets }) => {
  jobSets.add('set', {}, { worker: {} });
  const run = kjob(`logs -f set --log-dir=${sandbox.dir}/logs`);
  jobSets.start('set', 'first');
  await clock.advance(5 * SECOND);
  jobSets.restart();
  jobSets.start('set', 'second');
  await clock.advance(5 * SECOND);
  jobSets.end();
  await run.expect({ code: 0 });
  await kjob(`logs set --log-dir=${sandbox.dir}/logs`).expect({
    code: 0,
    stdout: 'set-worker-0 first\nset-worker-0 second\n',
  });
});

test('the queue and a preemption are explained across its pod sets', async ({ kjob, clock, jobs, jobSets }) => {
  jobSets.add('set', {}, { leader: {}, worker: { replicas: 2 } });
  jobSets.enqueue();
  const run = kjob('watch set --prefix=never');
  const { json } = await kjob('status set -o json').expect({ code: 0 });
  expect(json).toMatchObject({ state: 'queued', queue: { position: 1, requestedPods: 3 } });
  for (const step of [
    () => jobSets.start('set', 'first'),
    () => jobSets.preempt(),
    () => jobSets.start('set', 'second'),
  ]) {
    await clock.advance(5 * SECOND);
    step();
  }
  await clock.advance(5 * SECOND);
  for (const name of ['set-leader-0', 'set-worker-0', 'set-worker-1']) jobs.finish(name);
  jobSets.end();
  await run.expect({
    code: 0,
    stderr: /queued in main.*: pod set worker: .*CPUs.*admitted by research.*preempted; queued again.*admitted by/s,
  });
  expect(linesOf(run)).toHaveLength(6);
});

test('a group that cannot start is named, and ends the wait', async ({ kjob, jobs, jobSets }) => {
  jobSets.add();
  jobs.schedule('set-worker-0', 'InvalidImageName');
  await kjob('wait set').expect({ code: 126, stderr: /cannot start: group worker: / });
});

test('so is a Job that the server refuses its controller', async ({ kjob, server, clock, jobSets: _ }) => {
  const { metadata } = server.put('jobsets', shellJobSet({ worker: {} }));
  const involvedObject = { kind: 'JobSet', name: 'set', uid: metadata.uid };
  const event = {
    type: 'Warning',
    reason: 'JobCreationFailed',
    message: 'exceeded quota: count/jobs.batch',
    involvedObject,
  };
  server.put('events', { ...event, metadata: { name: 'set.1' }, lastTimestamp: new Date(clock.now()).toISOString() });
  await kjob('wait set').expect({ code: 126, stderr: /cannot create what it needs: exceeded quota/ });
});

test('without permission to list Jobs the verdict stands, and what is missing is named', async ({
  kjob,
  server,
  jobs,
  jobSets,
}) => {
  jobSets.add();
  jobs.finish('set-worker-0', { exitCode: 7 });
  jobSets.end('set', 'set-worker-0');
  server.deny('list,watch jobs,jobsets');
  await kjob('wait set').expect({ code: 1, stderr: /without permission to read jobs/ });
  await kjob('logs set').expect({ code: 125, stderr: /you may not list jobs/ });
});

test('requests are added up over groups that differ', async ({ kjob, jobSets }) => {
  const gpus = { container: { resources: { limits: { 'nvidia.com/gpu': '4' } } }, replicas: 2 };
  jobSets.add('set', {}, { leader: {}, worker: gpus });
  await kjob('status set').expect({ code: 0, stdout: /Requests: 8 GPUs, for 3 pods together/ });
});

test('exec goes to the first group, and a Job of another can be named', async ({ kjob, server, jobSets }) => {
  jobSets.add('set', {}, { worker: { container: { name: 'trainer' } }, leader: {} });
  jobSets.start();
  const streams = server.onStream('exec', (stream) => stream.exit(0));
  await kjob('exec set -- true').expect({ code: 0 });
  await kjob('exec set-leader-0 -- true').expect({ code: 0 });
  expect(streams.map(({ pod, query }) => `${pod}/${query.get('container')}`)).toEqual([
    'set-worker-0-0/trainer',
    'set-leader-0-0/main',
  ]);
});

test('in a --nodes run the rank that failed first is blamed, whichever Job the JobSet names', async ({
  kjob,
  server,
  clock,
  jobs,
  jobSets,
}) => {
  const jobSet = shellJobSet({ rank0: {}, rank1: {} });
  jobSet.metadata.annotations = { 'kubectl-kjob/nodes': '2' };
  jobSet.spec.replicatedJobs[1].template.spec.template.metadata = {
    annotations: { 'batch.kubernetes.io/job-completion-index': '1' },
  };
  server.put('jobsets', jobSet);
  jobSets.createJobs('set');
  jobs.finish('set-rank1-0', { exitCode: 3 });
  await clock.advance(2 * SECOND);
  jobs.finish('set-rank0-0', { exitCode: 1 });
  jobSets.end('set', 'set-rank0-0');
  await kjob('wait set').expect({ code: 3, stderr: /failed after \w+: rank 1: container main exited with code 3/ });
});

test('result and wait --for=main-exit refuse it', async ({ kjob, jobSets }) => {
  jobSets.add();
  await kjob('result set').expect({ code: 125, stderr: /a JobSet has no result/ });
  await kjob('wait set --for=main-exit').expect({ code: 125, stderr: /--for=main-exit cannot be used with a JobSet/ });
});
