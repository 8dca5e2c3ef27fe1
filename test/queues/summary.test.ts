import { expect, test } from 'vitest';
import { clusterQueueShape, localQueueShape } from '../../src/queues/objects.ts';
import { summarizeQueues } from '../../src/queues/summary.ts';
import { freeText, shortQuantity } from '../../src/queues/text.ts';
import { aClusterQueue, aCohort, active, aLocalQueue, aWorkload, GPU } from './builders.ts';

const local = aLocalQueue('main', 'ours', { 'a100 gpu': 1 });
const summaryOf = (objects) => summarizeQueues({ localQueues: [local], clusterQueues: [], ...objects })[0];
const member = (name, gpus, cohortName = 'lab') => aClusterQueue(name, { 'a100 gpu': gpus }, { cohortName });
const cohort = (name, gpus, parentName?) => aCohort(name, gpus ? { 'a100 gpu': gpus } : {}, { parentName });

// prettier-ignore
test.each([
  ['an idle member lends all', { quota: 4, used: 1 }, [member('b', { quota: 8 })], [], '3 0 0 8'],
  ['a busy one lends the rest', { quota: 4, used: 1 }, [member('b', { quota: 8, used: 6 })], [], '3 0 0 2'],
  ['its lending limit', { quota: 4 }, [member('b', { quota: 8, used: 5, lendingLimit: '2' })], [], '4 0 0 2'],
  ['its use of what it could lend', { quota: 4 }, [member('b', { quota: 8, used: 7, lendingLimit: '2' })], [], '4 0 0 1'],
  ['our borrowing limit', { quota: 4, borrowingLimit: '3' }, [member('b', { quota: 8 })], [], '4 0 0 3'],
  ['a borrowing limit partly used', { quota: 4, used: 6, borrowingLimit: '3' }, [member('b', { quota: 8 })], [], '0 0 2 1'],
  ['another has borrowed ours', { quota: 4, used: 1 }, [member('b', { quota: 8, used: 10 })], [], '3 2 0 0'],
  ['our lending limit keeps some', { quota: 4, lendingLimit: '1' }, [member('b', { quota: 0, used: 1 })], [], '4 1 0 0'],
  ['another cohort does not count', { quota: 4 }, [member('b', { quota: 8 }, 'other')], [], '4 0 0 0'],
  ['nor another flavor', { quota: 4 }, [aClusterQueue('b', { 't4 gpu': { quota: 8 } }, { cohortName: 'lab' })], [], '4 0 0 0'],
  ["the cohort's own quota", { quota: 0 }, [], [cohort('lab', { quota: 5 })], '0 0 0 5'],
  ['a cohort beside ours', { quota: 4 }, [member('b', { quota: 8, used: 1 }, 'other')], [cohort('lab', undefined, 'top'), cohort('other', undefined, 'top')], '4 0 0 7'],
  ['limits on cohorts', { quota: 4 }, [member('b', { quota: 8 }, 'other')], [cohort('lab', { quota: 0, borrowingLimit: '5' }, 'top'), cohort('other', { quota: 0, lendingLimit: '6' }, 'top')], '4 0 0 5'],
  ['a cycle of cohorts', { quota: 4 }, [], [cohort('lab', undefined, 'top'), cohort('top', undefined, 'lab')], '4 null 0 null'],
  ['cohorts that cannot be read', { quota: 4 }, [member('b', { quota: 8 })], undefined, '4 null 0 null'],
  ['a member that Kueue has not counted', { quota: 4 }, [{ ...member('b', { quota: 8 }), status: {} }], [], '4 null 0 null'],
])('free, lent, borrowed and borrowable: %s', (_, ours, others, cohorts, expected) => {
  const [gpus] = summaryOf({ clusterQueues: [member('ours', ours), ...others], cohorts }).resources;
  expect(`${gpus.free} ${gpus.lent} ${gpus.borrowed} ${gpus.borrowable}`).toBe(expected);
});

test.each([
  ['cpu', '100m', '70m', '30m', '30m of 100m'],
  ['cpu', '64', '24500m', '39500m', '39.5 of 64'],
  ['cpu', '300m', '100m', '200m', '200m of 300m'],
  ['memory', '512Gi', '212Gi', '300Gi', '300Gi of 512Gi'],
  ['memory', '512Gi', '100Mi', '524188Mi', '511.9Gi of 512Gi'],
  ['memory', '10G', '1Gi', '8717049Ki', '8.3Gi of 10G'],
  ['gpu', '8', '9', '0', '0 of 8 (1 borrowed)'],
])('%s: %s less %s is %s', (resource, quota, used, free, text) => {
  const clusterQueues = [aClusterQueue('ours', { [`a100 ${resource}`]: { quota, used } })];
  const [summary] = summaryOf({ clusterQueues }).resources;
  expect(freeText(summary)).toBe(text);
  expect(summary.free).toBe(free);
});

test('a count of devices is never shortened', () => {
  expect(shortQuantity(GPU, '12345')).toBe('12345');
});

test('v1beta1 reads as v1beta2 does, and so does a quantity that is a number', () => {
  const clusterQueues = [member('ours', { quota: 4, used: 1 }), member('b', { quota: 8 })];
  const asBeta1 = (object) =>
    JSON.parse(
      JSON.stringify(object).replace('flavorsUsage', 'flavorUsage').replace('cohortName', 'cohort').replace('"8"', '8'),
    );
  const beta1 = summarizeQueues({
    localQueues: [localQueueShape(asBeta1(local))],
    clusterQueues: clusterQueues.map((queue) => clusterQueueShape(asBeta1(queue))),
    cohorts: [],
  });
  expect(beta1).toEqual([summaryOf({ clusterQueues, cohorts: [] })]);
  expect(beta1[0]).toMatchObject({ cohort: 'lab', resources: [{ used: '1', borrowable: '8' }] });
});

test('what Kueue has not written yet is unknown', () => {
  const localQueues = [{ ...local, status: undefined }];
  const clusterQueues = [{ ...aClusterQueue('ours', { 'a100 gpu': { quota: 4 } }), status: undefined }];
  expect(summaryOf({ localQueues, clusterQueues })).toMatchObject({
    state: null,
    pending: null,
    admitted: null,
    holders: null,
    resources: [{ quota: '4', used: null, free: null, lent: null, borrowed: null, borrowable: null }],
  });
});

test("a stopped LocalQueue's pending Workloads are counted, since Kueue says 0", () => {
  const localQueues = [aLocalQueue('main', 'ours', {}, { spec: { stopPolicy: 'Hold' } })];
  const workloads = [
    aWorkload('waits', 'main'),
    aWorkload('deactivated', 'main', [], { spec: { active: false } }),
    aWorkload('runs', 'main', [['a100', { cpu: '1' }]]),
    aWorkload('elsewhere', 'other'),
  ];
  expect(summaryOf({ localQueues })).toMatchObject({ state: 'stopped', pending: null });
  expect(summaryOf({ localQueues, workloads }).pending).toBe(1);
});

const NO_FLAVOR = "Can't admit new workloads: references missing ResourceFlavor(s): h100.";
test.each([
  ['ClusterQueueDoesNotExist', undefined, 'inactive', 'ClusterQueue ours does not exist'],
  ['ClusterQueueIsInactive', undefined, 'inactive', 'ClusterQueue ours is inactive'],
  ['ClusterQueueIsInactive', { spec: { stopPolicy: 'HoldAndDrain' } }, 'stopped', 'ClusterQueue ours is stopped'],
  [
    'ClusterQueueIsInactive',
    { status: { conditions: active('False', 'FlavorNotFound', NO_FLAVOR) } },
    'inactive',
    'ClusterQueue ours: references missing ResourceFlavor(s): h100',
  ],
])('why a queue admits nothing: %s, %j', (reason, clusterQueue, state, message) => {
  const localQueues = [aLocalQueue('main', 'ours', {}, { status: { conditions: active('False', reason) } })];
  const clusterQueues = clusterQueue ? [{ metadata: { name: 'ours' }, ...clusterQueue }] : [];
  expect(summaryOf({ localQueues, clusterQueues })).toMatchObject({ state, message });
});

test("a holder's pod sets are added up by flavor, and a finished one holds nothing", () => {
  const podSets = [
    ['a100', { cpu: '500m' }],
    ['a100', { cpu: '1' }],
    ['t4', { cpu: '2' }],
  ];
  const finished = aWorkload('done', 'main', podSets, { conditions: [{ type: 'Finished', status: 'True' }] });
  const { holders } = summaryOf({ workloads: [aWorkload('set', 'main', podSets, { kind: 'JobSet' }), finished] });
  const resources = [
    { flavor: 'a100', name: 'cpu', used: '1500m' },
    { flavor: 't4', name: 'cpu', used: '2' },
  ];
  expect(holders).toEqual([{ kind: 'JobSet', name: 'set', resources }]);
});
