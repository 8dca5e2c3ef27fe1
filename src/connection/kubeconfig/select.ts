import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import type { ConnectionFlags } from '../flags.ts';
import { readCluster, readContext, readUser, type ClusterConfig, type UserConfig } from './entries.ts';
import { ConfigFields } from './fields.ts';
import type { InClusterConfig } from './in-cluster.ts';
import type { Kubeconfig } from './load.ts';

export type SelectedContext = {
  contextName: string | undefined;
  userName: string | undefined;
  namespace: string;
  cluster: ClusterConfig & { server: string };
  user: UserConfig;
};

/** The context, cluster and user that kubectl would use, with the flags applied as overrides. */
export function selectContext(
  config: Kubeconfig,
  flags: ConnectionFlags,
  inCluster: InClusterConfig | undefined,
): SelectedContext {
  const contextName = flags.context || config.currentContext;
  const context = readContext(findEntry(config, 'context', contextName, true));
  const clusterName = flags.cluster || context.cluster;
  const userName = flags.user || context.user;
  const namespace = flags.namespace || context.namespace || inCluster?.namespace || 'default';
  const cluster = readCluster(findEntry(config, 'cluster', clusterName, Boolean(flags.cluster) || !flags.server));
  const user = readUser(findEntry(config, 'user', userName, Boolean(flags.user)));

  const fallback = clusterName || flags.server || cluster.server ? undefined : inCluster;
  const { server, ...rest } = overrideCluster(fallback?.cluster ?? cluster, flags);
  if (!server) throw noServer(config, contextName, clusterName);
  return {
    contextName,
    userName: fallback ? undefined : userName,
    namespace,
    cluster: { server, ...rest },
    user: overrideUser(fallback?.user ?? user, flags),
  };
}

function findEntry(
  config: Kubeconfig,
  section: 'context' | 'cluster' | 'user',
  name: string | undefined,
  isRequired: boolean,
): ConfigFields {
  const found = config[section].get(name ?? '');
  if (found || !name || !isRequired) return found ?? new ConfigFields({}, '');
  if (config.found.length === 0) throw noKubeconfig(config);
  const names = [...config[section].keys()];
  throw new UserError(`${section} "${name}" does not exist in ${listed(config.found)}`, {
    nextStep: names.length > 0 ? `Pick one for --${section} from: ${listed(names)}.` : 'Check --kubeconfig.',
  });
}

function overrideCluster(cluster: ClusterConfig, flags: ConnectionFlags): ClusterConfig {
  const file = flags['certificate-authority'];
  const insecure = flags['insecure-skip-tls-verify'];
  return {
    ...cluster,
    // Either flag overrides both certificate-authority and insecure-skip-tls-verify of the kubeconfig.
    ...((file || insecure) && { insecure, authority: file ? { file } : undefined }),
    server: flags.server || cluster.server,
    tlsServerName: flags['tls-server-name'] || (flags.server ? undefined : cluster.tlsServerName),
    disableCompression: flags['disable-compression'] || cluster.disableCompression,
  };
}

function overrideUser(user: UserConfig, flags: ConnectionFlags): UserConfig {
  return {
    ...user,
    ...(flags.token && { token: flags.token, tokenFile: undefined }),
    ...(flags['client-certificate'] && { certificate: { file: flags['client-certificate'] } }),
    ...(flags['client-key'] && { key: { file: flags['client-key'] } }),
    as: flags.as || user.as,
    asUid: flags['as-uid'] || user.asUid,
    asGroups: flags['as-group'].length > 0 ? flags['as-group'] : user.asGroups,
    asExtra: new Map([...(user.asExtra ?? []), ...parseExtras(flags['as-user-extra'])]),
  };
}

function parseExtras(pairs: readonly string[]): Map<string, string[]> {
  const extras = new Map<string, string[]>();
  for (const pair of pairs) {
    const equals = pair.indexOf('=');
    if (equals < 1) throw new UserError(`--as-user-extra "${pair}" is not a pair`, { nextStep: 'Write it as K=V.' });
    const key = pair.slice(0, equals);
    extras.set(key, [...(extras.get(key) ?? []), pair.slice(equals + 1)]);
  }
  return extras;
}

function noServer(config: Kubeconfig, contextName: string | undefined, clusterName: string | undefined): UserError {
  if (config.found.length === 0) return noKubeconfig(config);
  const files = listed(config.found);
  if (clusterName || contextName) {
    const problem = clusterName ? `cluster "${clusterName}" has no server` : `context "${contextName}" has no cluster`;
    return new UserError(`${problem} in ${files}`, { nextStep: 'Add one, or pick another --context.' });
  }
  const names = [...config.context.keys()];
  return new UserError(`the kubeconfig ${files} has no current context`, {
    nextStep: names.length > 0 ? `Pick one for --context from: ${listed(names)}.` : 'Check --kubeconfig or KUBECONFIG.',
  });
}

export class NoKubeconfig extends UserError {}

function noKubeconfig({ searched }: Kubeconfig): UserError {
  return new NoKubeconfig(
    `found no kubeconfig at ${listed(searched) || 'KUBECONFIG'}, and no in-cluster service account`,
    {
      nextStep: 'Set KUBECONFIG, or pass --kubeconfig.',
    },
  );
}
