import { resourceOf } from '../cluster/cluster.ts';
import { rethrowExplained } from '../cluster/errors.ts';
import { isAllowed, whoAmI } from '../cluster/identity.ts';
import type { ParentKind } from '../kinds/parent-kind.ts';
import { groupOf, PARENT_KINDS, typeOf } from '../kinds/parent-kinds.ts';
import { servedKinds } from '../kinds/read-parents.ts';
import { nameOf } from '../objects/kubernetes.ts';
import { toJson } from '../support/json.ts';
import { table } from '../output/table.ts';
import { CLUSTER_PERMISSIONS, clusterRole, QUEUES_FEATURE } from '../queues/cluster-role.ts';
import {
  FEATURES,
  needsOn,
  parentNeeds,
  resourceName,
  roleFor,
  withImplied,
  type RequiredPermission,
} from '../state/permissions.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { printable } from '../support/text.ts';
import { toYaml } from '../yaml/write.ts';
import type { App, Connected } from './app.ts';
import { defineCommand } from './command.ts';

type CheckedPermission = Omit<RequiredPermission, 'feature'> & { feature: string | null; allowed: boolean };

type Findings = {
  server: string;
  version: string | null;
  user: string | null;
  namespace: string;
  kueue: { version: string; queues: string[] | null } | null;
  permissions: CheckedPermission[];
  /** Those that only a ClusterRole can grant. */
  clusterPermissions: CheckedPermission[];
};

export default defineCommand({
  about: [
    'Check the connection, Kueue and your permissions',
    'It says what each missing permission prevents, and fails only if no Job could be followed at all. With -o yaml it prints a minimal Role for running and following Jobs. --with queues adds the ClusterRole that shows quota and flavors.',
  ],
  usage: ['doctor [flags]'],
  examples: [
    ['Check everything', 'kubectl kjob doctor'],
    ['Print a Role that also allows --upload and suspend', 'kubectl kjob doctor -o yaml --with upload --with suspend'],
    ['Also print the ClusterRole for queues and --gpu TYPE:N', 'kubectl kjob doctor -o yaml --with queues'],
  ],
  flags: {
    output: {
      kind: 'text',
      short: 'o',
      choices: ['yaml', 'json'],
      group: 'Output',
      describe: 'A minimal Role as YAML, or the findings as JSON',
    },
    with: {
      kind: 'list',
      choices: [...FEATURES, ...PARENT_KINDS.map(typeOf), QUEUES_FEATURE],
      group: 'Output',
      describe: "Add this feature's permissions to the Role",
    },
  },
  async run({ flags }, app) {
    if (flags.with.length > 0 && flags.output !== 'yaml')
      throw new UserError('--with adds to the Role, which only -o yaml prints', { nextStep: 'Add -o yaml.' });
    const connected = await app.connect();
    const { namespace } = connected;
    const findings = await examine(connected, app.signal).catch(
      rethrowExplained({ verb: 'check', resource: 'permissions', namespace }),
    );
    if (flags.output === 'yaml') {
      const needed = [...needsOn({ hasKueue: findings.kueue !== null }), ...PARENT_KINDS.flatMap(needsOfKind)].filter(
        ({ feature }) => !feature || withImplied(flags.with).includes(feature),
      );
      const roles = [roleFor(needed, namespace), ...(flags.with.includes(QUEUES_FEATURE) ? [clusterRole()] : [])];
      return void app.console.write(roles.map((role) => toYaml(role)).join('---\n'));
    }
    void app.console.write(flags.output ? toJson(findings, 2) : `${findingsText(findings, app).join('\n')}\n`);
    if (findings.permissions[0]?.allowed) return;
    throw new UserError(`you may not get jobs in namespace ${namespace}`, {
      nextStep: 'Check -n, or ask for the Role that -o yaml prints.',
    });
  },
});

async function examine({ cluster, server, namespace }: Connected, signal: AbortSignal): Promise<Findings> {
  const { gitVersion } = await cluster.serverVersion(signal);
  const [user, version, kinds] = await Promise.all([
    whoAmI(cluster, signal),
    cluster.client.retry(() => cluster.kueueVersion(signal), signal),
    servedKinds(cluster, PARENT_KINDS, signal),
  ]);
  const queues = await cluster
    .list({ resource: 'localqueues', namespace }, signal, 'briefly')
    .catch(ignoreError('list localqueues', signal));
  const check = async (
    { group, resource, verb, cost }: RequiredPermission,
    feature: string | null,
    scope?: string,
  ): Promise<CheckedPermission> => {
    const allowed = await isAllowed(cluster, scope, { group, resource, verb }, signal);
    return { group, resource, verb, allowed, cost, feature };
  };
  const hasKueue = version !== undefined;
  const [permissions, clusterPermissions] = await Promise.all([
    Promise.all(
      [...needsOn({ hasKueue }), ...kinds.flatMap(needsOfKind)].map((need) =>
        check(need, need.feature ?? null, namespace),
      ),
    ),
    Promise.all((hasKueue ? CLUSTER_PERMISSIONS : []).map((need) => check(need, QUEUES_FEATURE))),
  ]);
  const kueue = version === undefined ? null : { version, queues: queues?.items.map(nameOf) ?? null };
  return { server, version: gitVersion ?? null, user: user ?? null, namespace, kueue, permissions, clusterPermissions };
}

const needsOfKind = (kind: ParentKind): RequiredPermission[] =>
  parentNeeds({ kind: kind.kind, group: groupOf(kind), resource: resourceOf(kind.kind) });

function findingsText(findings: Findings, { console }: App): string[] {
  const { server, version, user, namespace, kueue, permissions, clusterPermissions } = findings;
  const { green, red, yellow } = console.outColors;
  const queues = kueue?.queues
    ? `LocalQueues: ${kueue.queues.join(', ') || 'none in this namespace'}`
    : 'its LocalQueues cannot be read';
  const rows = [...permissions, ...clusterPermissions].map(({ verb, group, resource, allowed, cost, feature }) => ({
    PERMISSION: `${verb} ${resourceName({ group, resource })}`,
    ALLOWED: allowed ? { text: 'yes', paint: green } : { text: 'no', paint: feature ? yellow : red },
    'WITHOUT IT': allowed ? '' : cost,
  }));
  const facts = [
    `Server:     ${server}, Kubernetes ${version ?? 'of an unknown version'}`,
    `User:       ${user ?? 'unknown'}`,
    `Namespace:  ${namespace}`,
    `Kueue:      ${kueue ? `${kueue.version}; ${queues}` : 'not installed; all works but --queue'}`,
  ];
  const lacksClusterRole = clusterPermissions.some(({ allowed }) => !allowed);
  const advice = `The last ${clusterPermissions.length} need a ClusterRole, which an administrator gets from: kubectl kjob doctor -o yaml --with queues`;
  return [...facts.map(printable), '', ...table(rows, { dropEmpty: true }), ...(lacksClusterRole ? ['', advice] : [])];
}
