import { expect, test } from 'vitest';
import { factsOf } from '../../src/output/facts.ts';
import { nextLimit, NO_TIME_SPENT } from '../../src/wait/limits.ts';
import { aJob, anEvent, aPod, exited, failedJob, is, reportAfter, running, waiting } from './builders.ts';

const failedWith = (exit, more) => aPod('Failed', { main: exit }, more);
const failureOf = (parts) => reportAfter({ job: failedJob(), ...parts });
const ofMain = (reason, message, seconds = 15) => ({
  ...anEvent('pod', reason, message, seconds),
  involvedObject: { uid: 'pod', fieldPath: 'spec.containers{main}' },
});

test('the termination message is part of the cause, on one bounded line', () => {
  const message = `\x1b[31mfirst\n${'😀'.repeat(1000)}\nlast\x07\n`;
  const report = failureOf({ pods: [failedWith(exited(2, 20, { message }))] });
  expect(report.message).toMatch(/^container main exited with code 2: first (😀){144} … (😀){145} last$/u);
  expect(report.pods[0].containers[0].message).toBe(message);
});

test('a termination message that is the result is shown nowhere', () => {
  const annotations = { 'kubectl-kjob/result': '{"version":1,"via":"message","path":"/out","container":"main"}' };
  const pods = [failedWith(exited(2, 20, { message: 'the result' }))];
  expect(JSON.stringify(failureOf({ job: failedJob({ annotations }), pods }))).not.toContain('the result');
});

test('indexes that fail alike stay in one group, whatever their termination messages', () => {
  const job = failedJob({ spec: { completionMode: 'Indexed', completions: 2 }, status: { failedIndexes: '0-1' } });
  const pods = [0, 1].map((index) =>
    failedWith(exited(2, 20, { message: `shard ${index}` }), { name: `p${index}`, index }),
  );
  expect(failureOf({ job, pods })).toMatchObject({
    message: expect.stringMatching(/shard 0$/),
    indexes: [{ count: 2 }],
  });
});

// prettier-ignore
test.each([
  ['Container main failed liveness probe', 137, 'LivenessProbeFailed', 'failing its liveness probe (status 500), exit code 137 since it ignored SIGTERM'],
  ['Container main failed startup probe, will be restarted', 143, 'StartupProbeFailed', 'failing its startup probe, exit code 143'],
  ['Stopping container main', 143, 'LivenessProbeFailed', 'failing its liveness probe (status 500), exit code 143'],
  ['FailedPostStartHook', 1, 'PostStartHookError', 'postStart hook failed'],
])('a kill by the kubelet is not blamed on memory: %s', (kill, exitCode, reason, text) => {
  const events = [ofMain('Unhealthy', 'Liveness probe failed: status 500'), ofMain('Killing', kill)];
  const report = failureOf({ pods: [failedWith(exited(exitCode), { memory: '1Gi' })], events });
  expect(report).toMatchObject({ reason, exitCode, message: expect.stringContaining(text) });
  expect(report.nextStep).not.toContain('memory');
});

test.each([
  ['enough failures just before a kill', 3, exited(137), 'LivenessProbeFailed'],
  ['too few', 2, exited(137), 'Error'],
  ['enough, long before', 3, exited(137, 59), 'Error'],
  ['enough, before an exit of its own', 3, exited(7), 'Error'],
])('the event of the kill is late, and a probe had %s', (_, count, exit, reason) => {
  const spec = { containers: [{ name: 'main', livenessProbe: { failureThreshold: 3 } }] };
  const events = [{ ...ofMain('Unhealthy', 'Liveness probe failed: '), count }];
  expect(failureOf({ pods: [failedWith(exit, { spec })], events }).reason).toBe(reason);
});

test("a probe's kill of an earlier run is not this one's cause", () => {
  const events = [ofMain('Killing', 'Container main failed liveness probe', 3)];
  expect(failureOf({ pods: [failedWith(exited(7))], events })).toMatchObject({ reason: 'Error', nextStep: null });
});

test('once the events have expired, a probe is named as a possible cause', () => {
  const pods = [failedWith(exited(137), { spec: { containers: [{ name: 'main', livenessProbe: {} }] } })];
  expect(failureOf({ pods }).nextStep).toBe('Its liveness probe may have failed.');
});

test('the advice on memory names the container that ran out', () => {
  const init = { prepare: exited(137, 20, { reason: 'OOMKilled' }) };
  const pods = [aPod('Failed', { main: waiting() }, { init, memory: '1Gi' })];
  expect(failureOf({ pods }).nextStep).toBe('Raise --memory with -c prepare, for example to 2Gi.');
});

const PAST_DEADLINE = failedJob({}, { reason: 'DeadlineExceeded' });
const OWN_DEADLINE = { spec: { terminationGracePeriodSeconds: 30 }, status: { reason: 'DeadlineExceeded' } };

test.each([
  ['at the deadline', { job: PAST_DEADLINE, pods: [failedWith(exited(137, 40), { deleted: 10 })] }, true],
  ["at the pod's deadline", { pods: [failedWith(exited(137, 40), OWN_DEADLINE)] }, true],
  ['after a deletion', { pods: [failedWith(exited(137, 40), { deleted: 10 })] }, true],
  ['not if it exited', { pods: [failedWith(exited(143, 40), { deleted: 10 })] }, false],
  ['not if it was killed early', { pods: [failedWith(exited(137, 12), { deleted: 10 })] }, false],
  ['not for memory', { pods: [failedWith(exited(137, 40, { reason: 'OOMKilled' }), { deleted: 10 })] }, false],
])('a program is told that it ignored SIGTERM: %s', (_, parts, isTold) => {
  const { message, nextStep } = failureOf(parts);
  expect(/main ignored SIGTERM.*killed after 30s/.test(message)).toBe(isTold);
  expect(nextStep.includes('--grace-period')).toBe(isTold);
});

test('so is one whose Job goes on', () => {
  const report = reportAfter({
    job: aJob({ spec: { suspend: true } }),
    pods: [failedWith(exited(137, 40), { deleted: 10 })],
  });
  expect(factsOf(report)[0].text).toMatch(/^pod pod ended: container main ignored SIGTERM/);
});

test("the 137 of a restart of all containers is not the program's", () => {
  const invented = exited(137, 30, { reason: 'RestartingAllContainers' });
  const restarting = aPod('Pending', { main: waiting('RestartingAllContainers') }, { last: invented });
  expect(failureOf({ pods: [[aPod('Running', { main: exited(88) }), restarting]] }).exitCode).toBe(88);
  expect(failureOf({ pods: [failedWith(invented)] })).toMatchObject({ exitCode: 1, exitCodeSource: 'kjob' });
});

const podFailurePolicy = { rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget' }] }] };
const ignoring = (spec) => aJob({ spec: { podFailurePolicy, ...spec } });
const LOW_ON_MEMORY = 'The node was low on resource: memory. Container main was using 7Gi, request is 0. ';
const disrupted = (count, reason, status, more) =>
  Array.from({ length: count }, (_, number) =>
    failedWith(exited(137, 20), {
      name: `p${number}`,
      status: { ...status, conditions: [is('DisruptionTarget', { reason, message: reason }, 20)] },
      ...more?.(number),
    }),
  );
const hogs = (count, more) =>
  disrupted(count, 'TerminationByKubelet', { reason: 'Evicted', message: LOW_ON_MEMORY }, more);
const ARRAY = { completionMode: 'Indexed', completions: 3, parallelism: 3 };
const next = (state) => aPod(state === running ? 'Running' : 'Pending', { main: state }, { name: 'next' });

test.each([
  ['three that exhausted a node', {}, hogs(3), 'stuck'],
  ['the same, as the next one starts', {}, [...hogs(3), next(waiting('ContainerCreating'))], 'stuck'],
  ['the same, as the next one runs', {}, [...hogs(3), next(running)], 'running'],
  ['two', {}, hogs(2), 'starting'],
  ['three of one index', ARRAY, hogs(3, () => ({ index: 1 })), 'stuck'],
  ['one of each index', ARRAY, hogs(3, (index) => ({ index })), 'starting'],
  ['three, and then a success', { completions: 2 }, [...hogs(3), aPod('Succeeded', {}, { name: 'next' })], 'running'],
  ['drains', {}, disrupted(9, 'EvictionByEvictionAPI'), 'starting'],
  ['preemptions', {}, disrupted(9, 'PreemptionByScheduler'), 'starting'],
  ['node shutdowns', {}, disrupted(9, 'TerminationByKubelet', { reason: 'Terminated' }), 'starting'],
])('pods whose failure is ignored: %s', (_, spec, pods, state) => {
  expect(reportAfter({ job: ignoring(spec), pods }).state).toBe(state);
});

test('kjob says why each of them ended, and gives up at once unless there is no --stuck-timeout', () => {
  const report = reportAfter({ job: ignoring(), pods: hogs(3) });
  expect(factsOf(report).map(({ text }) => text)).toEqual([
    ...['p0', 'p1', 'p2'].map((pod) => expect.stringMatching(`^pod ${pod} ended: .*using 7Gi.*costs no retry$`)),
    expect.stringMatching(/exhausted a node 3 times.*--memory.*kubectl kjob delete train -n ml$/),
  ]);
  const limitWith = (stuckTimeoutMs) => nextLimit(NO_TIME_SPENT, report, { stuckTimeoutMs, queueTimeoutMs: Infinity });
  expect(limitWith(120_000)).toMatchObject({ reason: 'EvictedRepeatedly', exitCode: 126, inMs: 0 });
  expect(limitWith(Infinity)).toBeUndefined();
});

test.each([
  ['Container main exceeded its local ephemeral storage limit "1Gi". ', '--limit ephemeral-storage'],
  ['Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ', '--limit ephemeral-storage'],
  ['Usage of EmptyDir volume "tmp" exceeds the limit "1Gi". ', 'sizeLimit'],
  ['The node was low on resource: pids. ', 'how many pids'],
  ['Pod was rejected: The node had condition: [DiskPressure]. ', 'may succeed if run again'],
])('the next step after the eviction: %s', (message, nextStep) => {
  const pods = [failedWith(exited(137), { status: { reason: 'Evicted', message } })];
  expect(failureOf({ pods }).nextStep).toContain(nextStep);
});

test('pods that are tied to a node that does not exist are stuck', () => {
  const job = ignoring({ template: { spec: { nodeName: 'gpu-9' } } });
  const conditions = [is('DisruptionTarget', { message: 'PodGC: node no longer exists' })];
  const pods = [aPod('Failed', {}, { status: { conditions } }), next(waiting())];
  expect(reportAfter({ job, pods })).toMatchObject({ state: 'stuck', reason: 'NodeNotFound' });
});

test('a pod on a lost node is named, with the remedy', () => {
  const pods = [aPod('Running', { main: running }, { deleted: 10, spec: { nodeName: 'gpu-9' } })];
  const at = (seconds, job = ignoring()) => reportAfter({ job, pods, seconds });
  expect(at(20)).toMatchObject({ state: 'starting', message: 'waiting for pod pod to stop', nextStep: null });
  expect(factsOf(at(80))[0].text).toMatch(/pod pod to stop, but node gpu-9 .*kubectl delete node gpu-9$/);
  expect(at(80, aJob({ spec: { podReplacementPolicy: 'Failed' } })).reason).toBe('PodTerminating');
  expect(at(80, aJob()).reason).toBe('NoPodYet');
});
