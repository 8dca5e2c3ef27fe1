import net from 'node:net';
import { expect } from 'vitest';
import { ApiServer } from '../support/api-server/api-server.ts';
import { test } from '../support/fixtures.ts';
import { listen, loopbackKubeconfig } from '../support/loopback.ts';

const RUN = 'run --image busybox:1.35';

test('bad input gives 125 with its cause, and creates nothing', async ({ sandbox }) => {
  const server = await ApiServer.start(sandbox);
  sandbox.write('broken.yaml', 'kind: Job\nspec: [\n');
  const refusals = [
    ['rnu', /Did you mean run/],
    [`${RUN} --memroy=1Gi`, /Did you mean --memory/],
    [`${RUN} a --secret-env TOKEN hunter2`, /^(?!.*hunter2).*unexpected argument/],
    [`${RUN} a echo`, /after --/],
    [`${RUN} ${'x'.repeat(64)}`, /63/],
    [`${RUN} --timeout soon`, /--timeout "soon" is not a duration/],
    [`${RUN} --rm -d`, /--rm cannot go with --detach/],
    [`${RUN} a --reattach --rm-on=failed`, /would run again/],
    [`${RUN} --reattach`, /needs a name/],
    [`${RUN} --summary-file absent/summary`, /cannot write --summary-file/],
    [`${RUN} --log-dir broken.yaml`, /cannot write to --log-dir/],
    [`${RUN} -n ../default`, /is not a valid namespace/],
    ['run -f absent.yaml', /absent\.yaml/],
    ['run -f broken.yaml', /broken\.yaml.*\d/],
    ['logs a --log-dir saved --tail 1', /whole logs/],
    ['status', /needs the name/],
  ];
  for (const [line, stderr] of refusals) await sandbox.kjob(line.split(' ')).expect({ code: 125, stdout: '', stderr });
  expect(server.store('jobs').all()).toEqual([]);
});

test('without a kubeconfig it says so, and a client dry run still works', async ({ sandbox }) => {
  await sandbox.kjob(RUN.split(' ')).expect({ code: 125, stderr: /no kubeconfig/ });
  await sandbox.kjob(`${RUN} --dry-run -o yaml`.split(' ')).expect({ code: 0, stdout: /kind: Job/ });
});

test.for([
  ['resets every connection', (socket) => socket.destroy()],
  ['never says a word', () => {}],
])('a server that %s is an error', async ([, onConnection], { sandbox }) => {
  const server = net.createServer((socket) => onConnection(socket.on('error', () => {})));
  sandbox.write('kubeconfig', loopbackKubeconfig(await listen(server), '', { user: { token: 't' } }));
  sandbox.onClose(() => server.close());
  await sandbox.kjob(RUN.split(' ')).expect({
    code: 125,
    stdout: '',
    stderr: /^kjob: error: cannot reach https:\/\/127.0.0.1:\d+: .*Check the network/,
  });
});
