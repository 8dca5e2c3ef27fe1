import { parseDuration } from '../support/duration.ts';
import type { ConnectOptions } from './connect-options.ts';
import { CredentialCache } from './credentials/cache.ts';
import { impersonationHeaders } from './credentials/impersonation.ts';
import { credentialSource } from './credentials/source.ts';
import type { ConnectionFlags } from './flags.ts';
import { endpointOf } from './http/endpoint.ts';
import { HttpTransport } from './http/http-transport.ts';
import { loadInClusterConfig } from './kubeconfig/in-cluster.ts';
import { loadKubeconfig } from './kubeconfig/load.ts';
import { selectContext } from './kubeconfig/select.ts';
import type { Transport } from './transport.ts';

export type Connection = {
  transport: Transport;
  server: string;
  context: string | undefined;
  /** The kubeconfig's name for the user. */
  user: string | undefined;
  namespace: string;
  /** Whether `-n` was given. */
  namespaceIsExplicit: boolean;
  requestTimeoutMs: number | undefined;
};

/** Resolves the server and the user. Nothing is contacted, and no credential plugin runs, before the first request. */
export async function connect(flags: ConnectionFlags, options: ConnectOptions): Promise<Connection> {
  const { host, trace, warn } = options;
  const requestTimeoutMs = parseDuration(flags['request-timeout'] || '0', 'request-timeout') || undefined;
  const selected = selectContext(loadKubeconfig(flags.kubeconfig, host), flags, loadInClusterConfig(host.env));
  const endpoint = endpointOf(selected.cluster, host.env, warn);
  if (flags.token && !endpoint.tls) warn(`--token is not sent to ${endpoint.address}, which is not https`);
  const transport = new HttpTransport({
    endpoint,
    credentials: new CredentialCache(await credentialSource(selected, endpoint, options), host.clock),
    headers: { 'user-agent': options.userAgent, ...impersonationHeaders(selected.user) },
    trace,
  });
  trace?.(`server ${endpoint.address}${endpoint.proxy ? ` through ${endpoint.proxy.host}` : ''}`);
  return {
    transport,
    server: endpoint.address,
    context: selected.contextName,
    user: selected.userName,
    namespace: selected.namespace,
    namespaceIsExplicit: Boolean(flags.namespace),
    requestTimeoutMs,
  };
}
