import { expect, test } from 'vitest';
import { anEvent, aWorkload, isNot, queuedJob, reportAfter } from './builders.ts';

const GPU = 'nvidia.com/gpu';
const busy = (flavor, resource, more) =>
  `insufficient unused quota for ${resource} in flavor ${flavor}, ${more} more needed`;
const small = (flavor, resource, request, capacity, earlier = 0) =>
  `insufficient quota for ${resource} in flavor ${flavor}, previously considered podsets requests (${earlier}) + current podset request (${request}) > maximum capacity (${capacity})`;
const TAINTED = 'untolerated taint {instance spot NoSchedule <nil>} in flavor spot';
const FULL_RACKS =
  'topology "racks" doesn\'t allow to fit any of 1 pod(s). Total nodes: 2; excluded: affinity: 1, taint "a": 1';

/** Kueue sorts its reasons as text. */
const messageOf = (reasons, podSet = 'main') =>
  `couldn't assign flavors to pod set ${podSet}: ${reasons.toSorted().join(', ')}`;
const stepOf = (message, { requests, podSets, reason = 'Pending' } = {}) => ({
  job: queuedJob(),
  workload: aWorkload(
    [isNot('QuotaReserved', { reason, message })],
    { podSets },
    { resourceRequests: requests && [{ resources: requests }] },
  ),
});
const statusOf = (...steps) => {
  const { state, message } = reportAfter(...steps);
  return `${state}: ${message}`;
};

test.each([
  [
    'queued: needs 2 GPUs: a100 has 1 free; t4 is too small',
    [small('t4', GPU, 2, 1), busy('a100', GPU, 1)],
    { [GPU]: '2', cpu: '4' },
  ],
  ['queued: needs 100m CPU: default has no quota free', [busy('default', 'cpu', '100m')], { cpu: '100m' }],
  ['queued: needs 1100m CPU: default has 400m free', [busy('default', 'cpu', '700m')], { cpu: '1100m' }],
  [
    'queued: needs 8 CPUs and 2Gi memory: a has 1 CPU and 1536Mi memory free',
    [busy('a', 'cpu', 7), busy('a', 'memory', '512Mi')],
    { cpu: '8', memory: '2Gi' },
  ],
  ['queued: needs GPUs: a100 is 1 short of quota', [busy('a100', GPU, 1)]],
  ['queued: needs 2 GPUs: a100 is 1 short of quota; t4 is too small', [busy('a100', GPU, 1), small('t4', GPU, 2, 1)]],
  ['queued: needs 1 CPU: a is 3 short of quota', [busy('a', 'cpu', 3)], { cpu: '1' }],
  [
    'queued: needs 1 CPU: a has no quota free; spot has the untolerated taint instance',
    [TAINTED, busy('a', 'cpu', 1)],
    { cpu: '1' },
  ],
  [
    'stuck: needs 9Gi memory: a is too small (its quota allows 4Gi)',
    [busy('a', 'cpu', 1), small('a', 'memory', '9Gi', '4Gi')],
  ],
  [
    'stuck: needs 9 CPUs and 2 GPUs: a is too small (its quota allows 4 CPUs); b is too small (its quota allows 1 GPU)',
    [small('a', 'cpu', 9, 4), busy('a', GPU, 1), small('b', GPU, 2, 1), busy('b', 'cpu', 1)],
  ],
  [
    'stuck: a does not match the node selector or affinity; spot has the untolerated taint instance',
    [TAINTED, "flavor a doesn't match node affinity"],
  ],
  [
    'stuck: a has no topology; b lacks the requested topology level',
    ['Flavor "a" does not support TopologyAwareScheduling', 'Flavor "b" does not contain the requested level'],
  ],
  [
    `stuck: needs 1 GPU: the queue has no quota for ${GPU}`,
    [`resource ${GPU} unavailable in ClusterQueue`],
    { [GPU]: '1' },
  ],
  // An autoscaler, or other Jobs' ends, can make room in a topology.
  [expect.stringMatching(/^queued: topology "racks" doesn't allow to fit/), [FULL_RACKS]],
  [
    'queued: needs 9 CPUs: a is too small (its quota allows 4); Flavor "b" information missing in TAS cache',
    [small('a', 'cpu', 9, 4), 'Flavor "b" information missing in TAS cache'],
  ],
  // The forms of Kueue 0.9 to 0.13.
  [
    'stuck: needs 9 CPUs: a is too small (its quota allows 4)',
    ['insufficient quota for cpu in flavor a, request > maximum capacity (9 > 4)'],
  ],
  ['stuck: needs CPUs: a is too small', ['insufficient quota for cpu in flavor a in ClusterQueue']],
  [
    'queued: needs CPUs: b is at its borrowing limit; a is 2 short of quota',
    [
      'insufficient unused quota in cohort for cpu in flavor a, 2 more needed',
      'borrowing limit for cpu in flavor b exceeded',
    ],
  ],
])('%s', (expected, reasons, requests) => {
  expect(statusOf(stepOf(messageOf(reasons), { requests }))).toEqual(expected);
});

test('a preemption under way is named', () => {
  const message = `${messageOf([busy('a', 'cpu', 1)])}. Pending the preemption of 2 workload(s)`;
  expect(statusOf(stepOf(message, { requests: { cpu: '3' } }))).toBe(
    'queued: needs 3 CPUs: a has 2 free; preempting 2 workloads',
  );
});

test.each([
  [4, small('a', 'cpu', 9, 4), 'queued'],
  [5, small('a', 'cpu', 9, 4), 'stuck'],
  [1, small('a', 'cpu', '900m', '100m'), 'queued'],
  [1, 'insufficient quota for cpu in flavor a in ClusterQueue', 'queued'],
  [1, TAINTED, 'stuck'],
])('where %i of 9 pods would do, "%s" is %s', (minCount, reason, state) => {
  expect(reportAfter(stepOf(messageOf([reason]), { podSets: [{ count: 9, minCount }] })).state).toBe(state);
});

test('pod sets that are too large together are stuck only where no other flavor could take one', () => {
  const podSets = [{ count: 1 }, { count: 1 }];
  const together = (...flavors) =>
    messageOf(
      flavors.map((flavor) => small(flavor, 'cpu', 3, 4, 2)),
      'workers',
    );
  expect(statusOf(stepOf(together('a'), { podSets }))).toBe(
    'stuck: pod set workers: needs 3 CPUs: a is too small for all pod sets together',
  );
  expect(reportAfter(stepOf(together('a', 'b'), { podSets })).state).toBe('queued');
});

test.each([busy('a', 'cpu', 1), FULL_RACKS])('a message that resumes after "%s" proves nothing', (reason) => {
  const [first, rest] = [messageOf([reason]), stepOf(messageOf([small('b', 'cpu', 9, 4)]))];
  expect(reportAfter(stepOf(first), rest).state).toBe('queued');
  expect(reportAfter({ ...rest, events: [anEvent('workload', 'Pending', first)] }).state).toBe('queued');
});

test('a flavor that was busy, and has since been made too small, is ruled out', () => {
  const steps = [busy('a', 'cpu', 1), small('a', 'cpu', 9, 4)].map((reason) => stepOf(messageOf([reason])));
  expect(reportAfter(...steps).state).toBe('stuck');
});

test('an event that Kueue cut short is no sign of another flavor', () => {
  const message = messageOf([small('a', 'cpu', 9, 4), small('b', 'cpu', 9, 4)]);
  const events = [anEvent('workload', 'Pending', `${message.slice(0, -30)} ...`)];
  expect(reportAfter({ ...stepOf(message), events }).state).toBe('stuck');
});

test.each([
  ["resources didn't satisfy LimitRange constraints: spec.podSets[0]: requests must not be above the max", 'stuck'],
  ["didn't satisfy LimitRange constraints: the requests of podSets.main exceeds the limits", 'stuck'],
  ['resources validation failed: spec.podSets[0]: requests must not exceed its limits', 'stuck'],
  ["Workload namespace doesn't match ClusterQueue selector", 'stuck'],
  ['DynamicResourceAllocation feature does not support use of resource claims', 'stuck'],
  ['spec.podSets[0].template.spec.resourceClaims[0]: Not found: "gpu"', 'stuck'],
  ['spec.podSets[0].template.spec.resourceClaims[0]: Internal error: timeout', 'queued'],
  ['Could not obtain workload namespace: timeout', 'queued'],
  ['waiting for all admitted workloads to be in PodsReady condition', 'queued'],
  ['Workload no longer fits after processing another workload', 'queued'],
])('"%s" is passed on, as %s', (message, state) => {
  expect(statusOf(stepOf(message))).toBe(`${state}: ${message}`);
});

test("Kueue's own reason decides where its message is in an unknown form", () => {
  expect(statusOf(stepOf(messageOf(['far too big']), { reason: 'ExceedsMaxQuota' }))).toBe('stuck: far too big');
});
