import { expect } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { failWith } from '../support/api-server/faults.ts';
import { test } from '../support/in-process.ts';
import { conforming } from '../support/schema.ts';
import { aClusterQueue, active, aLocalQueue, aWorkload, GPU } from './builders.ts';

function putQueues(server) {
  const quotas = {
    'a100 cpu': { quota: 64, used: 24 },
    'a100 gpu': { quota: 8, used: 7 },
    't4 cpu': { quota: 16 },
    't4 gpu': { quota: 4 },
  };
  server.put('clusterqueues', aClusterQueue('research', quotas, { cohortName: 'lab' }));
  const others = { 'a100 gpu': { quota: 2 }, 't4 gpu': { quota: 1, used: 3 } };
  server.put('clusterqueues', aClusterQueue('vision', others, { cohortName: 'lab' }));
  const used = { 'a100 cpu': 8, 'a100 gpu': 5, 't4 cpu': 0, 't4 gpu': 0 };
  server.put(
    'localqueues',
    aLocalQueue('gpu', 'research', used, { status: { pendingWorkloads: 2, admittedWorkloads: 1 } }),
  );
  server.put('workloads', aWorkload('train', 'gpu', [['a100', { cpu: '8', [GPU]: '5' }]]));
  server.put('workloadpriorityclasses', { metadata: { name: 'low' }, value: 10 });
  server.put('workloadpriorityclasses', { metadata: { name: 'urgent' }, value: 1000 });
}

const lines = (...rows) => rows.map((row) => `${row}\n`).join('');

test('queues has a row for each flavor', async ({ kjob, server }) => {
  putQueues(server);
  const stdout = lines(
    'QUEUE   FLAVOR   GPU FREE          CPU FREE   PENDING   ADMITTED',
    'gpu     a100     1 of 8            40 of 64   2         1',
    'gpu     t4       4 of 4 (2 lent)   16 of 16',
  );
  await kjob('queues').expect({ code: 0, stdout, stderr: '' });
  expect(server.received('list workloads,workloadpriorityclasses')).toEqual([]);
});

test('-o wide adds what can be borrowed, the holders and the priority classes', async ({ kjob, server }) => {
  putQueues(server);
  const { stdout } = await kjob('queues -o wide').expect({ code: 0, stderr: '' });
  expect(stdout.replace(/ {3,}/g, '|')).toBe(
    lines(
      'QUEUE|FLAVOR|GPU FREE|CPU FREE|PENDING|ADMITTED|CLUSTERQUEUE|COHORT|USED|CAN BORROW|HELD BY',
      'gpu|a100|1 of 8|40 of 64|2|1|research|lab|5 GPUs, 8 CPUs|2 GPUs|train (5 GPUs)',
      'gpu|t4|4 of 4 (2 lent)|16 of 16|research|lab|-|-|-',
      '',
      'Priority classes: urgent (1000), low (10)',
    ),
  );
});

const OPTIONAL = [
  'get clusterqueues',
  'list clusterqueues',
  'list cohorts',
  'list workloads',
  'list workloadpriorityclasses',
];

test('with every mix of permissions, a value is right or null, and one line names what is missing', async ({
  kjob,
  server,
}) => {
  putQueues(server);
  let denied = [];
  server.deny(({ verb, resource }) => denied.includes(`${verb} ${resource}`));
  for (let mix = 0; mix < 2 ** OPTIONAL.length; mix++) {
    denied = OPTIONAL.filter((_, bit) => mix & (1 << bit));
    const [mayGet, mayList, mayListCohorts, mayListWorkloads, mayListClasses] = OPTIONAL.map(
      (one) => !denied.includes(one),
    );
    const { stdout, stderr } = await kjob('queues -o json').expect({ code: 0 });
    const { items, priorityClasses } = conforming('queues', stdout);
    expect(items[0].resources[1], denied.join()).toMatchObject({
      flavor: 'a100',
      name: GPU,
      used: '5',
      quota: mayGet || mayList ? '8' : null,
      free: mayGet || mayList ? '1' : null,
      borrowable: mayList && mayListCohorts ? '2' : null,
    });
    expect([items[0].holders !== null, priorityClasses !== null]).toEqual([mayListWorkloads, mayListClasses]);
    const lacksNothing = mayList && mayListCohorts && mayListWorkloads && mayListClasses;
    expect(stderr, denied.join()).toMatch(lacksNothing ? /^$/ : /^kjob: cannot show .*--with queues\n$/);
    for (const named of stderr.match(/(get|list) \w+/g) ?? []) expect(denied).toContain(named);
  }
});

test('without the ClusterQueue, use is shown and quota is unknown', async ({ kjob, server }) => {
  putQueues(server);
  server.deny('get,list clusterqueues');
  await kjob('queues --no-headers').expect({
    code: 0,
    stdout: /^gpu +a100 +unknown \(5 used\) +unknown \(8 used\) +2 +1\n/,
    stderr: /cannot show quota; ask an administrator to let you get clusterqueues/,
  });
});

test('a failing read is not blamed on permissions', async ({ kjob, server }) => {
  putQueues(server);
  server.intercept('list cohorts', failWith(500));
  await kjob('queues').expect({ code: 0, stdout: /4 of 4 +16/, stderr: /the request to list cohorts failed/ });
});

test('Cohorts are read from v1alpha1 where only that has them', async ({ kjob, server }) => {
  putQueues(server);
  server.intercept(({ path }) => path.endsWith('v1beta2/cohorts'), failWith(404, 'NotFound'));
  await kjob('queues').expect({ code: 0, stdout: /2 lent/, stderr: '' });
});

test('-A, names and a queue that admits nothing', async ({ kjob, server }) => {
  putQueues(server);
  const status = { conditions: active('False', 'ClusterQueueDoesNotExist') };
  server.put('localqueues', aLocalQueue('lost', 'gone', {}, { namespace: 'other', status }));
  const all =
    /^NAMESPACE .* STATE\nml +gpu +a100 .* active\n.*\nother +lost +- +- +- +0 +0 +ClusterQueue gone does not exist\n$/;
  await kjob('queues -A').expect({ code: 0, stdout: all });
  const { stdout } = await kjob('queues -A lost -o yaml').expect({ code: 0 });
  expect(parse(stdout).items).toMatchObject([{ name: 'lost', namespace: 'other', state: 'inactive', resources: [] }]);
  await kjob('queues lost').expect({
    code: 125,
    stdout: '',
    stderr: /"lost" does not exist in namespace ml. Pick from: gpu/,
  });
});

test('no queues, no permission and no Kueue', async ({ kjob, server }) => {
  await kjob('queues').expect({ code: 0, stdout: '', stderr: 'kjob: no LocalQueues found in namespace ml\n' });
  server.deny('list localqueues');
  await kjob('queues').expect({ code: 125, stderr: /you may not list localqueues in namespace ml/ });
  server.hasKueue = false;
  const run = await kjob('queues -o json').expect({ code: 0, stderr: /no Kueue/ });
  expect(conforming('queues', run.stdout).items).toEqual([]);
});

test('doctor checks the ClusterRole, and prints one that is enough', async ({ kjob, server }) => {
  putQueues(server);
  server.put('resourceflavors', { metadata: { name: 'a100' }, spec: { nodeLabels: { gpu: 'a100' } } });
  const { stdout } = await kjob('doctor -o yaml --with queues').expect({ code: 0 });
  const [role, clusterRole] = parseAllDocuments(stdout).map((document) => document.toJS());
  expect(role).toEqual(parse((await kjob('doctor -o yaml').expect({ code: 0 })).stdout));
  let { rules } = clusterRole;
  const isGranted = ({ verb, resource }) =>
    rules.some((one) => one.resources[0] === resource && one.verbs.includes(verb));
  server.deny((request) => /^(cluster|cohort|resourcefl|workloadpr)/.test(request.resource) && !isGranted(request));
  await kjob('queues -o wide').expect({ code: 0, stderr: '' });
  await kjob('run --image=x --gpu=a100:1 --dry-run').expect({ code: 0 });
  expect((await kjob('doctor').expect({ code: 0 })).stdout).not.toMatch(/ClusterRole/);

  rules = rules.filter(({ resources }) => resources[0] !== 'cohorts');
  await kjob('doctor').expect({ code: 0, stdout: /list cohorts +no[^]*need a ClusterRole.*--with queues/ });
  const { clusterPermissions } = conforming('doctor', (await kjob('doctor -o json').expect({ code: 0 })).stdout);
  expect(clusterPermissions.filter(({ allowed }) => !allowed)).toMatchObject([{ resource: 'cohorts' }]);
});
