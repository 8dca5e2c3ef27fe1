import { expect } from 'vitest';
import { timestamp } from '../support/api-server/backend.ts';
import { HOUR, MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35 --queue main';
const RESERVATION = 'The workload got reservation on "east"';

const is = (clock, type, more = {}) => ({ type, status: 'True', lastTransitionTime: timestamp(clock.now()), ...more });
const setStatus = (server, resource, name, status) => server.patch(resource, server.get(resource, name), { status });
const addEvent = (server, job, reason, message) =>
  server.put('events', {
    metadata: { name: `${job}.${reason}` },
    involvedObject: { kind: 'Job', name: job, uid: server.get('jobs', job).metadata.uid },
    reason,
    message,
    lastTimestamp: timestamp(server.clock.now()),
  });

test('a mistyped --priority is refused before anything is created', async ({ jobs, kjob, server }) => {
  jobs.addQueue();
  server.put('workloadpriorityclasses', { metadata: { name: 'high' } });
  await kjob(`${RUN} --priority hihg`).expect({ code: 125, stderr: /"hihg" does not exist[^]*from: high/ });
  expect(server.writes).toEqual([]);
  await kjob(`${RUN} --priority high --detach`).expect({ code: 0 });
});

test('where the classes cannot be read, a mistyped --priority is stuck', async ({ jobs, kjob, server }) => {
  jobs.addQueue();
  server.deny('list workloadpriorityclasses');
  await kjob(`${RUN} --priority hihg`).expect({ code: 126, stderr: /WorkloadPriorityClass "hihg" does not exist/ });
  expect(server.writes).toEqual(['create jobs train', 'delete jobs train']);
});

test.for([
  ['FailedToStart', 'invalid admission check PodSetUpdate: conflict for annotations: conflict for key=a'],
  ['OutOfSync', 'The prebuilt workload is out of sync with its user job'],
])('a Workload that is finished as %s ends the wait', async ([reason, message], { jobs, kjob, server, clock }) => {
  jobs.addQueue();
  jobs.onCreate((name) => {
    jobs.enqueue(name);
    const admitted = reason === 'FailedToStart' ? [is(clock, 'QuotaReserved'), is(clock, 'Admitted')] : [];
    setStatus(server, 'workloads', 'job-train', {
      conditions: [...admitted, is(clock, 'Finished', { reason, message })],
    });
  });
  const run = await kjob(`${RUN} -o json`).expect({ code: 126 });
  expect(run.events('end')).toMatchObject([
    { state: 'failed', reason, message: `Kueue could not start it: ${message}` },
  ]);
  expect(run.seconds).toBeLessThan(5);
  expect(server.writes).toContain('delete jobs train');
});

test('a sweep that outruns Kueue is never stuck', async ({ jobs, kjob, clock }) => {
  jobs.addQueue();
  let count = 0;
  jobs.onCreate((name) =>
    clock.setTimer(++count * 8 * SECOND, () => {
      jobs.enqueue(name);
      jobs.finish(name);
    }),
  );
  const run = await kjob(`${RUN} --matrix N=1,2,3,4,5,6,7,8 --stuck-timeout 1s`).expect({ code: 0 });
  expect(run.stderr).not.toMatch(/stuck/);
});

test("one Job behind others' backlog is stuck only once Kueue makes no more Workloads", async ({
  jobs,
  kjob,
  clock,
}) => {
  jobs.addQueue();
  const run = kjob(`${RUN} --stuck-timeout 1s`);
  for (let other = 0; other < 10; other++) {
    await clock.advance(8 * SECOND);
    jobs.add(`other-${other}`);
    jobs.enqueue(`other-${other}`);
  }
  expect(run.stderr).toMatch(/waiting for Kueue to make its Workload\n$/);
  await kjob('status train').expect({ code: 0, stdout: /waiting for Kueue to make its Workload/ });
  await run.expect({ code: 126, stderr: /Kueue has made no Workload/ });
});

test.for([
  ['its Workload', []],
  ['an event', ['list,watch workloads']],
])(
  'a suspended Job that runs on a worker cluster, by %s, is left to run',
  async ([, denied], { jobs, kjob, server, clock }) => {
    for (const pattern of denied) server.deny(pattern);
    jobs.addQueue();
    jobs.onCreate((name) => {
      jobs.enqueue(name);
      const admissionChecks = [{ name: 'multikueue', state: 'Pending', message: RESERVATION }];
      setStatus(server, 'workloads', 'job-train', { conditions: [is(clock, 'QuotaReserved')], admissionChecks });
      addEvent(server, name, 'UpdatedAdmissionCheck', `multikueue: ${RESERVATION}`);
    });
    const run = await kjob(`${RUN} --queue-timeout 10s --timeout 1m`).expect({ code: 124 });
    expect(run.stderr).toMatch(/still running: its pods run elsewhere, on cluster east/);
    expect(server.writes).toEqual(['create jobs train']);
  },
);

test.for([
  ['list,watch workloads', ['create jobs train', 'delete jobs train']],
  ['list,watch workloads,events', ['create jobs train']],
])('without %s, --queue-timeout leads to %j', async ([denied, writes], { jobs, kjob, server }) => {
  server.deny(denied);
  jobs.addQueue();
  jobs.onCreate((name) => jobs.enqueue(name));
  await kjob(`${RUN} --queue-timeout 10s`).expect({ code: 124 });
  expect(server.writes).toEqual(writes);
});

test('a failed index that has the others evicted gives its own code, and the Job stays', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  const spec = { completionMode: 'Indexed', completions: 3, parallelism: 3, backoffLimitPerIndex: 0 };
  jobs.add('train', { spec });
  jobs.enqueue('train');
  const annotations = { 'batch.kubernetes.io/job-completion-index': '1' };
  const terminated = { exitCode: 7, reason: 'Error', finishedAt: timestamp(clock.now()) };
  const status = { phase: 'Failed', containerStatuses: [{ name: 'main', state: { terminated } }] };
  server.patch('pods', jobs.start('train'), { metadata: { annotations }, status });
  server.patch('jobs', server.get('jobs', 'train'), {
    spec: { suspend: true },
    status: { failed: 1, failedIndexes: '1' },
  });
  setStatus(server, 'workloads', 'job-train', { conditions: [is(clock, 'Evicted', { reason: 'PodsReadyTimeout' })] });
  const run = await kjob('wait train -o json').expect({ code: 7 });
  expect(run.events('end')).toMatchObject([
    {
      state: 'stuck',
      exitCodeSource: 'container',
      message: expect.stringMatching(/^cannot finish: index 1.*waitForPodsReady/),
    },
  ]);
  expect(server.writes).toEqual([]);
  await kjob('wait train --stuck-timeout 0 --timeout 1m').expect({ code: 124 });
});

test.for([
  ['its events', true, /train +running +main +1\/1 +1h6m +1h6m +- +2 /],
  ["Kueue's counts, once the events have expired", false, /train +running +main +1\/1 +1h6m +1h1m +- +2 /],
])(
  'list knows of the attempt before a preemption from %s',
  async ([, hasEvents, row], { jobs, kjob, server, clock }) => {
    jobs.add('train');
    jobs.enqueue('train');
    jobs.start('train');
    if (hasEvents) addEvent(server, 'train', 'Started', 'Admitted by clusterQueue research');
    clock.jump(HOUR);
    jobs.preempt('train');
    if (hasEvents) addEvent(server, 'train', 'Stopped', 'Preempted to accommodate a workload');
    setStatus(server, 'workloads', 'job-train', { accumulatedPastExecutionTimeSeconds: 3600 });
    clock.jump(5 * MINUTE);
    jobs.start('train');
    clock.jump(MINUTE);
    await kjob('list -o wide').expect({ code: 0, stdout: row });
  },
);
