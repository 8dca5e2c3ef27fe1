import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { pluginRuns, pluginUser, writeKubeconfig } from '../connection/connecting.ts';
import { FOUND, JOB_PATH, jobServer, status } from '../connection/job-server.ts';
import { oidcIssuer } from '../connection/oidc-issuer.ts';
import { certificateFor } from '../connection/servers.ts';
import { test } from '../support/fixtures.ts';
import { loopbackCertificate } from '../support/loopback.ts';

const only = (token) => ({ accepts: ({ headers }) => headers.authorization === `Bearer ${token}` });
const PROMPT = { script: 'printf "Password: " >&2; read -r TYPED', status: '{\\"token\\":\\"$TYPED\\"}' };

test('a plugin gets the arguments, environment and cluster that kubectl gives it', async ({ sandbox }) => {
  const { port } = await jobServer(sandbox);
  const user = pluginUser(sandbox, {
    script: 'printf "%s\\n" "$KUBERNETES_EXEC_INFO" "$@" "$REGION" "$LANG" "$(cat)" >seen$RUN; echo hello >&2',
    args: ['a b', '', '$HOME'],
    env: [{ name: 'REGION', value: 'north' }],
    provideClusterInfo: true,
  });
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'x' } }];
  writeKubeconfig(sandbox, port, { user, cluster: { extensions, 'tls-server-name': 'kubernetes' } });
  await sandbox.start('kubectl', ['get', '--raw', JOB_PATH], { input: 'piped' }).expect({ code: 0 });
  await status(sandbox, [], { input: 'piped' }).expect({ ...FOUND, stderr: /hello/ });
  const [kubectl, kjob] = ['seen1', 'seen2'].map((file) => sandbox.read(file).split('\n'));
  expect([JSON.parse(kjob[0]), ...kjob.slice(1)]).toEqual([JSON.parse(kubectl[0]), ...kubectl.slice(1)]);
  expect(pluginRuns(sandbox)).toBe(2);
});

test("a plugin's stale token is replaced after a 401", async ({ sandbox }) => {
  writeKubeconfig(sandbox, (await jobServer(sandbox, only('t2'))).port, { user: pluginUser(sandbox) });
  await status(sandbox).expect(FOUND);
  expect(pluginRuns(sandbox)).toBe(2);
});

test('a plugin may give a client certificate', async ({ sandbox }) => {
  const { port, requests } = await jobServer(sandbox);
  const { cert, key } = certificateFor(sandbox, 'alice');
  sandbox.write('status', { clientCertificateData: cert, clientKeyData: key });
  writeKubeconfig(sandbox, port, { user: pluginUser(sandbox, { status: '$(cat status)' }) });
  await status(sandbox).expect(FOUND);
  expect(requests[0].client).toBe('alice');
});

test('a plugin prompts on the terminal', async ({ sandbox }) => {
  writeKubeconfig(sandbox, (await jobServer(sandbox, only('sesame'))).port, { user: pluginUser(sandbox, PROMPT) });
  const terminal = sandbox.terminal('$KJOB status train');
  await terminal.shows(/Password:/);
  terminal.press('sesame', 'Enter');
  await terminal.shows(/succeeded/, /exited with 0/);
});

test('a plugin prompts before the live view and during it, which then comes back', async ({ sandbox }) => {
  let valid = 'first';
  const jobStatus = () => (valid === 'first' ? { active: 1 } : { conditions: [{ type: 'Complete', status: 'True' }] });
  const { port } = await jobServer(sandbox, { accepts: (request) => only(valid).accepts(request), jobStatus });
  const script = 'printf "Password $RUN: " >&2; read -r TYPED';
  writeKubeconfig(sandbox, port, { user: pluginUser(sandbox, { ...PROMPT, script }) });
  const terminal = sandbox.terminal('$KJOB watch train');
  await terminal.shows(/Password 1:/);
  terminal.press('first', 'Enter');
  await terminal.shows(/running/, /help/);
  valid = 'second';
  await terminal.shows(/Password 2:/);
  terminal.press('second', 'Enter');
  await terminal.shows(/succeeded/, /help/);
  terminal.press('q');
  await terminal.shows(/exited with 0/);
});

test("Ctrl-C at a plugin's prompt interrupts", async ({ sandbox }) => {
  writeKubeconfig(sandbox, (await jobServer(sandbox)).port, { user: pluginUser(sandbox, PROMPT) });
  const terminal = sandbox.terminal('$KJOB wait train');
  await terminal.shows(/Password:/);
  terminal.press('C-c');
  await terminal.shows(/exited with 130/);
});

test('Ctrl-C interrupts even if the plugin dies of it first', async ({ sandbox }) => {
  const script = '{ sleep 0.1; kill -INT $PPID; } >/dev/null 2>&1 & kill -INT $$';
  writeKubeconfig(sandbox, (await jobServer(sandbox)).port, { user: pluginUser(sandbox, { script }) });
  await status(sandbox).expect({ code: 130 });
});

test('a missing plugin shows its installHint', async ({ sandbox }) => {
  const user = pluginUser(sandbox, { command: 'no-such-login', installHint: 'Run: install login' });
  writeKubeconfig(sandbox, (await jobServer(sandbox)).port, { user });
  await status(sandbox).expect({ code: 125, stderr: /no-such-login was not found.*Run: install login/s });
});

test('the oidc provider refreshes, and the next run uses what it saved', async ({ sandbox }) => {
  const issuer = await oidcIssuer(sandbox);
  const { port } = await jobServer(sandbox, { accepts: (request) => only(issuer.issued[0]).accepts(request) });
  writeKubeconfig(sandbox, port, { user: issuer.user() });
  await status(sandbox).expect(FOUND);
  await status(sandbox).expect(FOUND);
  expect(issuer.issued).toHaveLength(1);
});

// The account's path is fixed, so the binary gets a /var/run of its own, in a private mount namespace.
const IN_A_POD = ['--map-root-user', '--mount', 'sh', '-ec'];
const canMount = spawnSync('unshare', [...IN_A_POD, 'mount -t tmpfs none /var/run']).status === 0;

test("in a pod it uses the account's namespace and rotating token", async ({ sandbox, skip }) => {
  skip(!canMount, 'needs unshare, and the right to mount in a user namespace');
  const accepts = (request) => only('new').accepts(request) || void sandbox.write('account/token', 'new');
  const { port, jobRequests } = await jobServer(sandbox, { accepts });
  sandbox.write('account/token', 'old');
  sandbox.write('account/namespace', 'ml');
  sandbox.write('account/ca.crt', loopbackCertificate().cert);
  const script = `mount -t tmpfs none /var/run; mkdir -p /var/run/secrets/kubernetes.io
    ln -s "$HOME/account" /var/run/secrets/kubernetes.io/serviceaccount; exec "$KJOB" status train`;
  const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(port) };
  await sandbox.start('unshare', [...IN_A_POD, script], { env }).expect(FOUND);
  expect(jobRequests().at(-1).url).toContain('/namespaces/ml/');
});
