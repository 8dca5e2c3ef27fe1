import { BlockList, isIP } from 'node:net';
import { UserError } from '../../support/errors.ts';
import type { Host } from '../../support/host.ts';

export const CHECK_PROXY_AUTH = { nextStep: "Check the user and password in the proxy's URL." };

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080, 'socks5h:': 1080 };

/** `proxy-url` always applies. The proxy variables are read as Go reads them, and never apply to loopback. */
export function proxyFor(url: URL, proxyUrl: string | undefined, env: Host['env']): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, 'proxy-url');
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = read(name);
  if (!proxy || isLoopback(url)) return undefined;
  const noProxyRules = read('NO_PROXY').toLowerCase().split(',');
  if (noProxyRules.some((rule) => matchesNoProxy(rule.trim(), url))) return undefined;
  return parseProxy(proxy.includes('://') ? proxy : `http://${proxy}`, name);
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port || DEFAULT_PORTS[url.protocol]);
}

export function isSocks(proxy: URL): boolean {
  return proxy.protocol.startsWith('socks');
}

export function isLoopback(url: URL): boolean {
  return /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(url.hostname);
}

/** The error leaves out the value, which may hold a password. */
function parseProxy(text: string, source: string): URL {
  const proxy = URL.canParse(text) ? new URL(text) : undefined;
  if (proxy?.hostname && proxy.protocol in DEFAULT_PORTS) return proxy;
  throw new UserError(`${source} is not an http, https or socks5 URL`, { nextStep: 'Write it like http://HOST:3128.' });
}

function matchesNoProxy(rule: string, url: URL): boolean {
  if (rule === '*') return true;
  const host = hostOf(url);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(rule) ?? [];
  if (network) return isInNetwork(host, network, Number(bits));
  const [, name = rule, port] = /^\[(.+)\](?::(\d*))?$/.exec(rule) ?? /^([^:]*):(\d*)$/.exec(rule) ?? [];
  if (!name || (port && Number(port) !== portOf(url))) return false;
  if (isIP(name) || isIP(host)) return isInNetwork(host, name, isIP(name) === 4 ? 32 : 128);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInNetwork(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(host, family);
}
