import { expect } from 'vitest';
import { toYaml } from '../../src/yaml/write.ts';
import { pluginUser, writeKubeconfig } from '../connection/connecting.ts';
import { FOUND, JOB_PATH, jobServer, status } from '../connection/job-server.ts';
import { certificateFor } from '../connection/servers.ts';
import { test } from '../support/fixtures.ts';
import { loopbackCertificate, loopbackKubeconfig } from '../support/loopback.ts';

const TOKEN = { token: 'written' };
const ALICE = { 'client-certificate': 'alice.crt', 'client-key': 'alice.key' };

function identity({ headers, client, serverName }) {
  const said = Object.entries(headers).filter(([name]) => /^(authorization|impersonate-)/.test(name));
  return { ...Object.fromEntries(said), client, serverName };
}

test.for([
  ['a token', { user: TOKEN }, ''],
  ['--token', { user: TOKEN }, '--token given'],
  ['a token file beside a token', { user: { ...TOKEN, tokenFile: 'token' } }, ''],
  ['a password', { user: { username: 'zoë', password: 'a:b' } }, ''],
  ['a certificate and a token', { user: { ...ALICE, ...TOKEN } }, ''],
  ['--client-certificate', { user: ALICE }, '--client-certificate bob.crt --client-key bob.key'],
  ['a plugin', { plugin: true }, ''],
  ['--token beside a plugin', { plugin: true }, '--token given'],
  ['a certificate beside a plugin', { plugin: true, user: ALICE }, ''],
  ['impersonation', { user: { ...TOKEN, as: 'zoë', 'as-uid': '1', 'as-user-extra': { 'a/b c': ['x', 'y'] } } }, ''],
  ['--as', { user: { ...TOKEN, as: 'a', 'as-groups': ['old'] } }, '--as b --as-group c,d --as-group e --as-uid 2'],
  ['tls-server-name', { user: TOKEN, cluster: { 'tls-server-name': 'kubernetes' } }, ''],
  ['--server', { user: TOKEN, cluster: { 'tls-server-name': 'wrong' } }, '-s https://localhost:PORT'],
  ['--insecure-skip-tls-verify', { user: TOKEN }, '--insecure-skip-tls-verify --tls-server-name other'],
  [
    '--certificate-authority',
    { user: TOKEN, cluster: { 'insecure-skip-tls-verify': true } },
    '--certificate-authority ca',
  ],
  ['plain HTTP', { user: { ...TOKEN, as: 'a' }, version: 'plain' }, '--server http://127.0.0.1:PORT'],
  ['a server without a scheme', { user: TOKEN, version: 'plain' }, '--server 127.0.0.1:PORT'],
])('with %s, the server sees what it sees of kubectl', async ([, parts, words], { sandbox }) => {
  const server = await jobServer(sandbox, { version: parts.version });
  for (const name of ['alice', 'bob']) certificateFor(sandbox, name);
  sandbox.write('token', ' from-file\n');
  sandbox.write('ca', loopbackCertificate().cert);
  writeKubeconfig(sandbox, server.port, {
    ...parts,
    user: { ...parts.user, ...(parts.plugin && pluginUser(sandbox)) },
  });
  const flags = words.replace('PORT', server.port).split(' ').filter(Boolean);
  await sandbox.start('kubectl', ['get', '--raw', JOB_PATH, ...flags]).expect({ code: 0 });
  sandbox.write('runs', '');
  await status(sandbox, flags).expect(FOUND);
  const [kubectl, kjob] = server.jobRequests().map(identity);
  expect(kjob).toEqual(kubectl);
});

test('--context, --cluster, --user, -n and --as-user-extra pick and add', async ({ sandbox }) => {
  const server = await jobServer(sandbox);
  const config = loopbackKubeconfig(server.port, loopbackCertificate().cert, { user: TOKEN });
  config.contexts.push({ name: 'other', context: { cluster: 'none', user: 'none', namespace: 'ml' } });
  sandbox.write('kubeconfig', config);
  const flags = '--context other --cluster test --user test --as a --as-user-extra k=v=w --cache-dir x'.split(' ');
  await status(sandbox, flags).expect(FOUND);
  await status(sandbox, ['-n', 'given', '--request-timeout', '30s']).expect(FOUND);
  expect(server.jobRequests()).toMatchObject([
    {
      url: expect.stringContaining('/ml/'),
      headers: { authorization: 'Bearer written', 'impersonate-extra-k': 'v=w' },
    },
    { url: expect.stringContaining('/given/') },
  ]);
});

test('a kubeconfig and a certificate saved by PowerShell read as clean ones', async ({ sandbox }) => {
  const { port } = await jobServer(sandbox);
  const saved = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  sandbox.write('ca', saved(loopbackCertificate().cert));
  const config = loopbackKubeconfig(port, '', { cluster: { 'certificate-authority': 'ca' } });
  sandbox.write('kubeconfig', saved(`# mine\n---\n${toYaml(config)}---\n`));
  await status(sandbox).expect(FOUND);
});

test('with no kubeconfig it says so', async ({ sandbox }) => {
  await status(sandbox).expect({ code: 125, stderr: /found no kubeconfig.*Set KUBECONFIG/s });
});

test('-v traces requests and no credentials', async ({ sandbox }) => {
  const { port } = await jobServer(sandbox);
  writeKubeconfig(sandbox, port, {
    user: { token: 'SECRET' },
    cluster: { server: `https://a:SECRET@127.0.0.1:${port}` },
  });
  const run = await status(sandbox, ['-v']).expect({ ...FOUND, stderr: /GET https:\S+\/jobs\/train 200/ });
  expect(run.stderr).not.toContain('SECRET');
});
