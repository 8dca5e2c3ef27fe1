import type { RequiredPermission } from '../state/permissions.ts';
import { groupBy } from '../support/group-by.ts';

/** The value of `doctor --with` that adds the ClusterRole. */
export const QUEUES_FEATURE = 'queues';

const needs = (verb: string, resource: string, cost: string): RequiredPermission => ({
  group: 'kueue.x-k8s.io',
  resource,
  verb,
  cost,
});

/** These objects are in no namespace, so no Role can allow reading them. */
export const CLUSTER_PERMISSIONS: readonly RequiredPermission[] = [
  needs('get', 'clusterqueues', 'no quota in status, nor in queues without list'),
  needs('list', 'clusterqueues', 'queues cannot say what is lent or can be borrowed'),
  needs('list', 'cohorts', 'queues cannot say what is lent or can be borrowed'),
  needs('list', 'resourceflavors', 'run --gpu TYPE:N is refused'),
  needs(
    'list',
    'workloadpriorityclasses',
    'a mistyped --priority is noticed late, and queues does not name the classes',
  ),
];

export function clusterRole(): object {
  const rules = [...groupBy(CLUSTER_PERMISSIONS, ({ resource }) => resource)].map(([resource, permissions]) => ({
    apiGroups: [permissions[0]?.group],
    resources: [resource],
    verbs: permissions.map(({ verb }) => verb),
  }));
  return { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'kjob-queues' }, rules };
}
