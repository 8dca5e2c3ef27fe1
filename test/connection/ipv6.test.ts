import http2 from 'node:http2';
import https from 'node:https';
import { networkInterfaces } from 'node:os';
import { describe, expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { selfSignedCertificate } from '../support/loopback.ts';
import { connectFrom, writeKubeconfig } from './connecting.ts';
import { proxyServer, webServer } from './servers.ts';

const RIGHT = selfSignedCertificate('api', 'IP:::1,DNS:kubernetes');
const WRONG = selfSignedCertificate('api', 'IP:::2,IP:127.0.0.1');
const hasIpv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

async function get(sandbox, port, { cert }, cluster) {
  const server = `https://[::1]:${port}`;
  writeKubeconfig(sandbox, port, { cluster: { server, 'certificate-authority-data': btoa(cert), ...cluster } });
  return (await connectFrom(sandbox)).text();
}

describe.runIf(hasIpv6).each([
  ['HTTP/2', http2.createSecureServer],
  ['HTTP/1.1', https.createServer],
])('%s on [::1]', (_, createServer) => {
  async function start(sandbox, certificate) {
    const server = createServer(certificate, (_, response) => response.end('hello'));
    sandbox.onClose(() => void server.close());
    await new Promise((resolve) => server.listen(0, '::1', resolve));
    return server.address().port;
  }

  test.for([undefined, 'kubernetes', '0:0::1', '[::1]'])(
    'verifies with tls-server-name %s',
    async (name, { sandbox }) => {
      expect(await get(sandbox, await start(sandbox, RIGHT), RIGHT, { 'tls-server-name': name })).toBe('hello');
    },
  );

  test('refuses a certificate for another address, or from another authority', async ({ sandbox }) => {
    await expect(get(sandbox, await start(sandbox, WRONG), WRONG)).rejects.toMatchObject({
      message: expect.stringMatching(/^the certificate of ::1 does not verify: it is for IP Address:0:0:0:0:0:0:0:2/),
      nextStep: expect.stringContaining('--tls-server-name'),
    });
    const port = await start(sandbox, RIGHT);
    await expect(get(sandbox, port, WRONG)).rejects.toThrow(/does not verify: self-signed/);
    await expect(get(sandbox, port, RIGHT, { 'tls-server-name': '::2' })).rejects.toThrow(/::2 does not verify/);
  });
});

test.for(['http', 'socks5'])('an IPv6 address is verified through a %s proxy', async (scheme, { sandbox }) => {
  const through = async (certificate) => {
    const { port } = await webServer(sandbox, (_, response) => response.end('hello'), certificate);
    const proxy = await proxyServer(sandbox, scheme, port);
    return get(sandbox, port, certificate, { 'proxy-url': `${scheme}://127.0.0.1:${proxy.port}` });
  };
  expect(await through(RIGHT)).toBe('hello');
  await expect(through(WRONG)).rejects.toThrow(/::1 does not verify/);
});
