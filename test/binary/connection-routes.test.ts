import { expect } from 'vitest';
import { writeKubeconfig } from '../connection/connecting.ts';
import { FOUND, JOB_PATH, jobServer, status } from '../connection/job-server.ts';
import { certificateFor, proxyServer, webServer } from '../connection/servers.ts';
import { test } from '../support/fixtures.ts';
import { loopbackCertificate } from '../support/loopback.ts';

/** A name that only the proxy knows. */
const FAR = { server: 'https://cluster.invalid:6443', 'tls-server-name': 'kubernetes' };
const NO_AUTHORITY = { 'certificate-authority-data': undefined };

test.for([
  ['http', 'HTTP/2'],
  ['http', 'HTTP/1.1'],
  ['https', 'HTTP/2'],
  ['socks5', 'HTTP/2'],
  ['socks5', 'HTTP/1.1'],
])('a proxy-url of %s carries %s, and checks its password', async ([scheme, version], { sandbox }) => {
  const server = await jobServer(sandbox, { version });
  const proxy = await proxyServer(sandbox, scheme, server.port, 'me:p@ss');
  const useLogin = (login) =>
    writeKubeconfig(sandbox, 0, { cluster: { ...FAR, 'proxy-url': `${scheme}://${login}@127.0.0.1:${proxy.port}` } });
  useLogin('me:p%40ss');
  await status(sandbox).expect(FOUND);
  expect(proxy.asked[0]).toBe('cluster.invalid:6443');
  expect(server.requests[0].headers).not.toHaveProperty('proxy-authorization');
  useLogin('me:SECRET');
  const refused = await status(sandbox, ['-v']).expect({ code: 125, stderr: /Check the user and password/ });
  expect(refused.stderr).not.toContain('SECRET');
});

test('HTTPS_PROXY is used, except for loopback and for what NO_PROXY names', async ({ sandbox }) => {
  const server = await jobServer(sandbox);
  const proxy = await proxyServer(sandbox, 'http', server.port);
  const env = { HTTPS_PROXY: `127.0.0.1:${proxy.port}` };
  writeKubeconfig(sandbox, server.port);
  await status(sandbox, [], { env }).expect(FOUND);
  // This address leads to loopback, without counting as it.
  const flags = ['--server', `https://[::ffff:127.0.0.1]:${server.port}`, '--tls-server-name', 'kubernetes'];
  await status(sandbox, flags, { env: { ...env, no_proxy: '::ffff:127.0.0.1' } }).expect(FOUND);
  expect(proxy.asked).toEqual([]);
  await status(sandbox, flags, { env }).expect(FOUND);
  expect(proxy.asked).toHaveLength(1);
});

test('HTTP_PROXY is handed plain requests whole', async ({ sandbox }) => {
  const proxy = await jobServer(sandbox, { version: 'plain' });
  const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.port}` };
  await status(sandbox, ['--server', 'http://cluster.invalid:8001'], { env }).expect(FOUND);
  expect(proxy.jobRequests()[0].url).toBe(`http://cluster.invalid:8001${JOB_PATH}`);
});

test("a server's own path comes before every request", async ({ sandbox }) => {
  const { port, requests } = await jobServer(sandbox);
  writeKubeconfig(sandbox, port, { cluster: { server: `https://127.0.0.1:${port}/k8s/clusters/c-1/` } });
  await status(sandbox).expect(FOUND);
  expect(requests.filter(({ url }) => !url.startsWith('/k8s/clusters/c-1/api'))).toEqual([]);
});

test('kubectl proxy works as a server', async ({ sandbox }) => {
  const { port } = await jobServer(sandbox, { accepts: ({ headers }) => headers.authorization === 'Bearer t' });
  writeKubeconfig(sandbox, port, { user: { token: 't' } });
  const proxy = sandbox.start('kubectl', ['proxy', '--port', '0']);
  await proxy.printed(/:\d+\n/);
  const server = `http://${/127\S+/.exec(proxy.stdout)[0]}`;
  await status(sandbox, ['--server', server], { env: { KUBECONFIG: 'absent' } }).expect(FOUND);
});

test.for([
  ['an unknown authority', () => NO_AUTHORITY, /does not verify.*certificate-authority/s],
  ['another authority', ({ cert }) => ({ 'certificate-authority-data': btoa(cert) }), /does not verify/],
  ['another name', () => ({ 'tls-server-name': 'other' }), /does not verify.*--tls-server-name/s],
])('a certificate of %s is refused before any request', async ([, cluster, stderr], { sandbox }) => {
  const { port, requests } = await jobServer(sandbox);
  writeKubeconfig(sandbox, port, { cluster: cluster(certificateFor(sandbox, 'stranger')) });
  await status(sandbox, [], { env: { NODE_TLS_REJECT_UNAUTHORIZED: '0' } }).expect({ code: 125, stderr });
  expect(requests).toEqual([]);
  await status(sandbox, ['--insecure-skip-tls-verify']).expect({ ...FOUND, stderr: /is not verified/ });
});

test("without an authority, the system's are trusted", async ({ sandbox, skip }) => {
  skip(process.platform !== 'linux', 'needs Linux');
  writeKubeconfig(sandbox, (await jobServer(sandbox)).port, { cluster: NO_AUTHORITY });
  await status(sandbox, [], { env: { SSL_CERT_FILE: sandbox.write('ca', loopbackCertificate().cert) } }).expect(FOUND);
});

test('https to a plain server, and a key of another certificate, are named', async ({ sandbox }) => {
  writeKubeconfig(sandbox, (await jobServer(sandbox, { version: 'plain' })).port);
  await status(sandbox).expect({ code: 125, stderr: /does not speak TLS/ });
  for (const name of ['a', 'b']) certificateFor(sandbox, name);
  const flags = ['--client-certificate', 'a.crt', '--client-key', 'b.key'];
  await status(sandbox, flags).expect({ code: 125, stderr: /certificate and key cannot be used/ });
});

test('a redirect is not followed', async ({ sandbox }) => {
  const elsewhere = await jobServer(sandbox);
  const { port } = await webServer(sandbox, ({ url }, response) =>
    response.writeHead(307, { location: `https://127.0.0.1:${elsewhere.port}${url}` }).end(),
  );
  writeKubeconfig(sandbox, port, { user: { token: 't' } });
  await status(sandbox).expect({ code: 125, stderr: /307|redirect/ });
  expect(elsewhere.sockets).toEqual([]);
});
