import { unescape } from 'node:querystring';
import { UserError } from '../../support/errors.ts';
import type { Host } from '../../support/host.ts';
import { basic } from '../credentials/header-values.ts';
import type { ClusterConfig } from '../kubeconfig/entries.ts';
import { readPem } from '../kubeconfig/files.ts';
import { hostOf, isLoopback, proxyFor } from './proxy.ts';

export type TlsConfig = {
  /** The CA bundle, as PEM. Defaults to the system's. */
  authority: string | undefined;
  serverName: string;
  /** Set under insecure-skip-tls-verify, and called for a certificate that does not verify. */
  onUnverified: (() => void) | undefined;
};

export type Endpoint = {
  url: URL;
  /** The URL without user and password, safe to print. */
  address: string;
  basePath: string;
  proxy: URL | undefined;
  tls: TlsConfig | undefined;
  wantsCompression: boolean;
};

export function endpointOf(
  cluster: ClusterConfig & { server: string },
  env: Host['env'],
  warn: (message: string) => void,
): Endpoint {
  const url = parseServer(cluster.server);
  const basePath = url.pathname.replace(/\/+$/, '');
  const proxy = proxyFor(url, cluster.proxyUrl, env);
  return {
    url,
    address: url.origin + basePath,
    basePath,
    proxy,
    tls: url.protocol === 'https:' ? tlsConfigOf(cluster, url, warn) : undefined,
    wantsCompression: !cluster.disableCompression && (proxy !== undefined || !isLoopback(url)),
  };
}

export function userInfoOf({ username, password }: URL): { username: string; password: string } | undefined {
  return username || password ? { username: unescape(username), password: unescape(password) } : undefined;
}

export function basicAuthOf(url: URL): string | undefined {
  const userInfo = userInfoOf(url);
  return userInfo && basic(userInfo.username, userInfo.password);
}

/** To kubectl a bare `host:port` is plain HTTP. */
function parseServer(server: string): URL {
  const text = server.includes('://') ? server : `http://${server}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UserError(`the server "${server.replace(/[^/]*@/, '')}" is not an http or https URL`, {
    nextStep: 'Write it like https://HOST:6443.',
  });
}

function tlsConfigOf(cluster: ClusterConfig, url: URL, warn: (message: string) => void): TlsConfig {
  const authority = readPem(cluster.authority ?? {}, 'certificate-authority');
  if (authority && cluster.insecure) {
    throw new UserError('a certificate authority is given together with insecure-skip-tls-verify', {
      nextStep: 'Remove one of them.',
    });
  }
  let hasWarned = false;
  const warnOnce = (): void => {
    if (!hasWarned) warn(`the certificate of ${url.host} is not verified, because of insecure-skip-tls-verify`);
    hasWarned = true;
  };
  return {
    authority,
    // Go also accepts an IPv6 address in brackets.
    serverName: cluster.tlsServerName?.replace(/^\[(.*)\]$/, '$1') ?? hostOf(url),
    onUnverified: cluster.insecure ? warnOnce : undefined,
  };
}
