import { expect, test } from 'vitest';
import { proxyFor } from '../../src/connection/http/proxy.ts';

test.each([
  ['https://api.corp.test', '', true],
  ['https://api.corp.test', '*', false],
  ['https://api.corp.test', 'other.test, CORP.test', false],
  ['https://corp.test', 'corp.test', false],
  ['https://corp.test', '.corp.test', true],
  ['https://api.corp.test', '*.corp.test', false],
  ['https://notcorp.test', 'corp.test', true],
  ['https://corp.test', 'corp.test:443', false],
  ['https://corp.test:6443', 'corp.test:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/30,2.7,192.0.2.0/99,:443,,', true],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://[2001:db8::1]', '2001:db8:0::1', false],
  ['https://[2001:db8::1]', '[2001:db8::1]:8443', true],
  ['https://127.0.0.2', '', false],
  ['https://localhost', '', false],
  ['https://[::1]', '', false],
  ['http://corp.test', '', false],
])('with HTTPS_PROXY, %s and NO_PROXY=%j is proxied: %s', (server, NO_PROXY, isProxied) => {
  const proxy = proxyFor(new URL(server), undefined, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxy?.href).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});

test('proxy-url wins over the environment, and upper case over lower', () => {
  const server = new URL('https://corp.test');
  expect(proxyFor(server, 'socks5://a.test', { HTTPS_PROXY: 'b.test', NO_PROXY: '*' }).host).toBe('a.test');
  expect(proxyFor(server, undefined, { HTTPS_PROXY: 'b.test', https_proxy: 'c.test' }).host).toBe('b.test');
  expect(proxyFor(server, undefined, { https_proxy: 'c.test' }).host).toBe('c.test');
});

test('a malformed proxy is refused without showing its password', () => {
  expect(() => proxyFor(new URL('https://corp.test'), 'ftp://me:secret@a.test', {})).toThrow(
    /^proxy-url is not an http, https or socks5 URL$/,
  );
});
