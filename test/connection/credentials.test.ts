import { existsSync, rmSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { onIgnoredError } from '../../src/support/debug.ts';
import { explain } from '../../src/support/errors.ts';
import { test } from '../support/fixtures.ts';
import { range, until } from '../support/until.ts';
import { connectFrom, EXEC_API, pluginRuns, pluginUser, textOf, writeKubeconfig } from './connecting.ts';
import { certificateFor, webServer } from './servers.ts';

/** The server answers with the caller's identity, or 401 where `refused` holds it. */
async function start(sandbox, user, options) {
  const refused = new Set();
  const server = await webServer(sandbox, ({ headers, url }, response) => {
    const identity = headers.authorization ?? server.requests.at(-1).client;
    response.writeHead(refused.has(identity) ? 401 : 200).write(String(identity));
    if (url === '/open') server.open = response;
    else response.end();
  });
  writeKubeconfig(sandbox, server.port, { user });
  return { server, refused, ...(await connectFrom(sandbox, {}, options).then(({ server, ...rest }) => rest)) };
}

function advanceClock(sandbox, ms) {
  vi.setSystemTime(Date.now() + ms);
  sandbox.onClose(() => vi.useRealTimers());
}

test('a token file is read again after a 401 and after a minute, and may be missing then', async ({ sandbox }) => {
  const file = sandbox.write('token', 'one\n');
  const { text, refused } = await start(sandbox, { tokenFile: 'token' });
  expect(await text()).toBe('Bearer one');
  sandbox.write('token', Buffer.from('\ufefftwo\r\n', 'utf16le'));
  refused.add('Bearer one');
  expect(await text()).toBe('Bearer two');
  sandbox.write('token', 'three');
  advanceClock(sandbox, 61_000);
  expect(await text()).toBe('Bearer three');
  rmSync(file);
  advanceClock(sandbox, 61_000);
  expect(await text()).toBe('Bearer three');
});

test('a token file that cannot be read is reported under -v, when the token stands in for it', async ({ sandbox }) => {
  const ignored = [];
  sandbox.onClose(onIgnoredError((message) => ignored.push(message)));
  const { text } = await start(sandbox, { tokenFile: 'absent', token: 'inline' });
  expect(await text()).toBe('Bearer inline');
  expect(ignored).toContainEqual(expect.stringMatching(/^could not use tokenFile: .*absent: it does not exist/));
});

test('a 401 is tried once more, and no more', async ({ sandbox }) => {
  const { send, refused, server } = await start(sandbox, { token: 'old' });
  refused.add('Bearer old');
  expect([(await send()).status, server.requests.length]).toEqual([401, 2]);
});

test('a plugin runs once for all callers: not before the first, and once more after a 401', async ({ sandbox }) => {
  const { text, refused } = await start(sandbox, pluginUser(sandbox));
  const identities = async () => new Set(await Promise.all(range(1, 20).map(() => text())));
  expect(pluginRuns(sandbox)).toBe(0);
  expect(await identities()).toEqual(new Set(['Bearer t1']));
  refused.add('Bearer t1');
  expect(await identities()).toEqual(new Set(['Bearer t2']));
});

test('a plugin runs again at expiry', async ({ sandbox }) => {
  const expiry = new Date(Date.now() + 3600_000).toISOString();
  const status = `{\\"token\\":\\"t$RUN\\",\\"expirationTimestamp\\":\\"${expiry}\\"}`;
  const { text } = await start(sandbox, pluginUser(sandbox, { status }));
  expect([await text(), await text()]).toEqual(['Bearer t1', 'Bearer t1']);
  advanceClock(sandbox, 3600_000);
  expect(await text()).toBe('Bearer t2');
});

test("a plugin's new certificate gets new connections, while open streams finish", async ({ sandbox }) => {
  for (const name of ['c1', 'c2']) {
    const { cert, key } = certificateFor(sandbox, name);
    sandbox.write(name, { clientCertificateData: cert, clientKeyData: key });
  }
  const { text, send, refused, server } = await start(sandbox, pluginUser(sandbox, { status: '$(cat c$RUN)' }));
  const open = await send('/open');
  refused.add('c1');
  expect(await text()).toBe('c2');
  server.open.end(' to the end');
  expect(await textOf(open)).toBe('c1 to the end');
  await until(() => server.sockets[0].destroyed, 20);
});

test('a plugin that fails after it has worked is retried', async ({ sandbox }) => {
  const { text, refused } = await start(sandbox, pluginUser(sandbox, { script: '[ $RUN = 2 ] && exit 7' }));
  await text();
  refused.add('Bearer t1');
  await expect(text()).rejects.toMatchObject({ name: 'NetworkError', mayHaveArrived: false });
  expect(await text()).toBe('Bearer t3');
});

test("a plugin's run time does not count towards the response timeout, and it gets the terminal", async ({
  sandbox,
}) => {
  const runs = [];
  const withTerminal = (use) => (runs.push(pluginRuns(sandbox)), use().finally(() => runs.push(pluginRuns(sandbox))));
  const { text } = await start(sandbox, pluginUser(sandbox, { script: 'sleep 2.5' }), { withTerminal });
  expect([await text('/', { responseTimeoutMs: 2000 }), runs]).toEqual(['Bearer t1', [0, 1]]);
});

test('closing ends a plugin that hangs', async ({ sandbox }) => {
  const script = "trap 'echo >ended; exit' TERM; echo >ready; while :; do sleep 0.1; done";
  const { send, transport } = await start(sandbox, pluginUser(sandbox, { script }));
  const failure = send().catch(explain);
  await until(() => existsSync(`${sandbox.dir}/ready`));
  transport.close();
  expect(await failure).toContain('did not finish');
  await until(() => existsSync(`${sandbox.dir}/ended`), 20);
});

test.for([
  [{ script: 'exit 3' }, 'failed with exit code 3'],
  [{ script: 'echo "SECRET: ["; exit' }, 'printed no ExecCredential'],
  [{ script: 'exec yes SECRET 2>/dev/null' }, 'printed more than 4 MiB'],
  [{ status: '{}' }, 'returned neither a token nor a certificate'],
  [{ status: '{\\"clientKeyData\\":\\"SECRET\\"}' }, 'returned only one of'],
  [{ status: '{\\"token\\":\\"SECRET\\\\nx\\"}' }, 'holds a line break'],
  [{ apiVersion: `${EXEC_API}beta1` }, `returned apiVersion ${EXEC_API}, but`],
  [{ apiVersion: `${EXEC_API}alpha1` }, 'the unknown apiVersion'],
  [{ interactiveMode: 'Always' }, 'must prompt, but stdin is not a terminal'],
  [{ command: 'no-such-login', installHint: 'Get it\x1b[2J\nhere.' }, 'was not found. Get it here.'],
])('the plugin %j is an error that shows no secret', async ([plugin, message], { sandbox }) => {
  const error = await start(sandbox, pluginUser(sandbox, plugin))
    .then(({ send }) => send())
    .catch((error) => error);
  expect(error.name).toBe('UserError');
  expect(explain(error)).toContain(message);
  expect(explain(error)).not.toContain('SECRET');
});
