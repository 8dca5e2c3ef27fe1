import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import type { ConnectionFlags } from '../flags.ts';
import { readCluster, readContext, readUser, type Cluster, type User } from './entries.ts';
import { Fields } from './fields.ts';
import type { PodAccount } from './in-cluster.ts';
import type { Kubeconfig } from './load.ts';

export type Target = {
  contextName: string | undefined;
  userName: string | undefined;
  namespace: string;
  cluster: Cluster & { server: string };
  user: User;
};

/** The context, cluster and user that kubectl would use, with the flags laid over them. */
export function selectTarget(config: Kubeconfig, flags: ConnectionFlags, pod: PodAccount | undefined): Target {
  const contextName = flags.context || config.currentContext;
  const context = readContext(entry(config, 'context', contextName, true));
  const clusterName = flags.cluster || context.cluster;
  const userName = flags.user || context.user;
  const namespace = flags.namespace || context.namespace || pod?.namespace || 'default';
  const cluster = readCluster(entry(config, 'cluster', clusterName, Boolean(flags.cluster) || !flags.server));
  const user = readUser(entry(config, 'user', userName, Boolean(flags.user)));

  const account = clusterName || flags.server || cluster.server ? undefined : pod;
  const { server, ...rest } = overrideCluster(account?.cluster ?? cluster, flags);
  if (!server) throw noServer(config, contextName, clusterName);
  return {
    contextName,
    userName: account ? undefined : userName,
    namespace,
    cluster: { server, ...rest },
    user: overrideUser(account?.user ?? user, flags),
  };
}

function entry(
  config: Kubeconfig,
  section: 'context' | 'cluster' | 'user',
  name: string | undefined,
  isRequired: boolean,
): Fields {
  const found = config[section].get(name ?? '');
  if (found || !name || !isRequired) return found ?? new Fields({}, '');
  if (config.found.length === 0) throw noKubeconfig(config);
  const names = [...config[section].keys()];
  throw new UserError(`${section} "${name}" does not exist in ${listed(config.found)}`, {
    nextStep: names.length > 0 ? `Pick one for --${section} from: ${listed(names)}.` : 'Check --kubeconfig.',
  });
}

function overrideCluster(cluster: Cluster, flags: ConnectionFlags): Cluster {
  const file = flags['certificate-authority'];
  const insecure = flags['insecure-skip-tls-verify'];
  return {
    ...cluster,
    // Either flag replaces all that the kubeconfig says about trust.
    ...((file || insecure) && { insecure, authority: file ? { file } : undefined }),
    server: flags.server || cluster.server,
    tlsServerName: flags['tls-server-name'] || (flags.server ? undefined : cluster.tlsServerName),
    disableCompression: flags['disable-compression'] || cluster.disableCompression,
  };
}

function overrideUser(user: User, flags: ConnectionFlags): User {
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
    const lack = clusterName ? `cluster "${clusterName}" has no server` : `context "${contextName}" has no cluster`;
    return new UserError(`${lack} in ${files}`, { nextStep: 'Add one, or pick another --context.' });
  }
  const names = [...config.context.keys()];
  return new UserError(`the kubeconfig ${files} has no current context`, {
    nextStep: names.length > 0 ? `Pick one for --context from: ${listed(names)}.` : 'Check --kubeconfig or KUBECONFIG.',
  });
}

export class NoKubeconfig extends UserError {}

function noKubeconfig({ searched }: Kubeconfig): UserError {
  return new NoKubeconfig(`found no kubeconfig at ${listed(searched) || 'KUBECONFIG'}, and no in-cluster account`, {
    nextStep: 'Set KUBECONFIG, or pass --kubeconfig.',
  });
}
