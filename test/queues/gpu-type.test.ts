import { expect } from 'vitest';
import { test } from '../support/in-process.ts';
import { aLocalQueue, GPU } from './builders.ts';

const SPOT = { key: 'spot', operator: 'Exists', effect: 'NoSchedule' };
const RESERVED = { key: 'reserved', value: 'ml', effect: 'NoSchedule' };

function putFlavors(server) {
  const a100 = { nodeLabels: { gpu: 'a100', zone: 'a' }, nodeTaints: [RESERVED], tolerations: [SPOT] };
  const specs = { a100, t4: { nodeLabels: { gpu: 't4' } }, plain: {} };
  for (const [name, spec] of Object.entries(specs)) server.put('resourceflavors', { metadata: { name }, spec });
  server.put('localqueues', aLocalQueue('main', 'research', { 'a100 gpu': 0, 't4 cpu': 0 }));
}

test("--gpu TYPE:N selects the flavor's nodes, and tolerates what they need", async ({ kjob, server }) => {
  putFlavors(server);
  await kjob('run job --image=x --gpu=a100:2 --queue=main --toleration=spot:NoSchedule -d').expect({ code: 0 });
  const pod = server.get('jobs', 'job').spec.template.spec;
  expect(pod.containers[0].resources.limits).toEqual({ [GPU]: '2' });
  expect(pod.nodeSelector).toEqual({ gpu: 'a100', zone: 'a' });
  expect(pod.tolerations).toEqual([SPOT, { ...RESERVED, operator: 'Equal' }]);
  const copy = await kjob('run --from=job/job --gpu=a100:1 --dry-run -o json').expect({ code: 0 });
  expect(copy.json.spec.template.spec.tolerations).toEqual(pod.tolerations);
});

test('a default type applies in a dry run, and a plain --gpu replaces it', async ({ kjob, server, sandbox }) => {
  putFlavors(server);
  sandbox.env.XDG_CONFIG_HOME = sandbox.dir;
  sandbox.write('kjob/config.yaml', 'image: x\ngpu: t4:1\n');
  const selectorOf = async (line) => (await kjob(line).expect({ code: 0 })).json.spec.template.spec.nodeSelector;
  expect(await selectorOf('run --dry-run -o json --gpu=2')).toBeUndefined();
  expect(server.requests).toEqual([]);
  expect(await selectorOf('run --dry-run -o json')).toEqual({ gpu: 't4' });
});

test.for([
  ['--gpu=A100', /neither a number nor TYPE:N.*--gpu=a100:1 /],
  ['--gpu=gpu:t4:2', /--gpu=t4:2 /],
  ['--gpu=t4:0', /N from 1 up/],
  ['--gpu=:2', /neither a number/],
  ['--gpu=h100:1', /"h100" is not a ResourceFlavor.*a100, t4 and plain/],
  ['--gpu=t4:1 --queue=main', /queue "main" has no quota for nvidia.com\/gpu in a flavor named "t4".*types are: a100/],
  ['--gpu=plain:1', /"plain" has no node labels/],
  ['--gpu=a100:1 --node-selector=zone=b', /"zone=b" contradicts flavor "a100" of --gpu, whose nodes have zone=a/],
])('%s is refused', async ([flags, stderr], { kjob, server }) => {
  putFlavors(server);
  await kjob(`run job --image=x ${flags}`).expect({ code: 125, stderr });
  expect(server.names('jobs')).toEqual([]);
});

test('get or list on flavors is enough, and without both the error says so', async ({ kjob, server }) => {
  putFlavors(server);
  const line = 'run --image=x --gpu=a100:1 --dry-run';
  server.deny('list resourceflavors');
  await kjob(line).expect({ code: 0 });
  server.deny('get resourceflavors');
  await kjob(line).expect({ code: 125, stderr: /you may not read resourceflavors.*--node-selector.*--with queues/ });
  server.hasKueue = false;
  await kjob(line).expect({ code: 125, stderr: /this cluster has no Kueue/ });
});
