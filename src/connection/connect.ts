import { parseDuration } from '../support/duration.ts';
import type { Host } from '../support/host.ts';
import { CredentialCache } from './credentials/cache.ts';
import { impersonationHeaders } from './credentials/impersonation.ts';
import { credentialSource } from './credentials/source.ts';
import type { ConnectionFlags } from './flags.ts';
import { endpointOf } from './http/endpoint.ts';
import { HttpTransport } from './http/http-transport.ts';
import { findPodAccount } from './kubeconfig/in-cluster.ts';
import { loadKubeconfig } from './kubeconfig/load.ts';
import { selectTarget } from './kubeconfig/select.ts';
import type { Transport } from './transport.ts';

export type ConnectOptions = {
  host: Host;
  trace?: (line: string) => void;
  /** Runs a credential plugin that may prompt; the live view steps aside meanwhile. */
  withTerminal: <T>(use: () => Promise<T>) => Promise<T>;
  /** True when stdin carries a manifest. */
  stdinTaken: boolean;
  userAgent: string;
  warn: (message: string) => void;
};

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

/** Works out where to connect and as whom. Nothing is contacted, and no plugin runs, before the first request. */
export async function connect(flags: ConnectionFlags, options: ConnectOptions): Promise<Connection> {
  const { host, trace, warn } = options;
  const requestTimeoutMs = parseDuration(flags['request-timeout'] || '0', 'request-timeout') || undefined;
  const target = selectTarget(loadKubeconfig(flags.kubeconfig, host), flags, findPodAccount(host.env));
  const endpoint = endpointOf(target.cluster, host.env, warn);
  if (flags.token && !endpoint.tls) warn(`--token is not sent to ${endpoint.address}, which is not https`);
  const transport = new HttpTransport({
    endpoint,
    credentials: new CredentialCache(await credentialSource(target, endpoint, options)),
    headers: { 'user-agent': options.userAgent, ...impersonationHeaders(target.user) },
    trace,
  });
  trace?.(`server ${endpoint.address}${endpoint.proxy ? ` through ${endpoint.proxy.host}` : ''}`);
  return {
    transport,
    server: endpoint.address,
    context: target.contextName,
    user: target.userName,
    namespace: target.namespace,
    namespaceIsExplicit: Boolean(flags.namespace),
    requestTimeoutMs,
  };
}
