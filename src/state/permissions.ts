export const FEATURES = [
  'suspend',
  'upload',
  'code',
  'secret-env',
  'nodes',
  'from-cronjob',
  'usage',
  'exec',
  'cp',
  'attach',
  'port-forward',
] as const;
export type Feature = (typeof FEATURES)[number];

/** The feature whose permissions another one needs too. */
const IMPLIED: Record<string, Feature> = { code: 'upload', cp: 'exec' };

export const withImplied = (features: readonly string[]): readonly string[] =>
  features.flatMap((feature) => [feature, IMPLIED[feature] ?? []].flat());

export type RequiredPermission = {
  group: string;
  resource: string;
  verb: string;
  /** What does not work without it. */
  cost: string;
  /** Absent for the permissions of everyday use. */
  feature?: string;
};

const KUEUE = 'kueue.x-k8s.io';
const METRICS = 'metrics.k8s.io';
const POLLS = 'changes show late, since kjob must poll';

const needs = (
  group: string,
  resource: string,
  costs: Record<string, string>,
  feature?: string,
): RequiredPermission[] => Object.entries(costs).map(([verb, cost]) => ({ group, resource, verb, cost, feature }));

const companionNeeds = (resource: string, feature: Feature): RequiredPermission[] =>
  needs(
    '',
    resource,
    { create: `run --${feature} is refused`, get: `run --from job/NAME cannot copy what --${feature} made` },
    feature,
  );

const streamNeeds = (resource: string, cost: string, feature: Feature): RequiredPermission[] =>
  needs('', resource, { get: cost, create: `from Kubernetes 1.35, ${cost}` }, feature);

/** Every permission that kjob uses in a namespace. `queues/cluster-role.ts` has those that no Role can grant. */
export function needsOn({ hasKueue }: { hasKueue: boolean }): RequiredPermission[] {
  const all = [
    ...needs('batch', 'jobs', {
      get: 'no Job can be followed',
      create: 'run is refused',
      list: 'no list, selectors or @latest, and kjob must poll',
      watch: POLLS,
      delete: 'no delete or --rm, and a Job that cannot start is left behind',
    }),
    ...needs('', 'pods', { list: 'no exit codes, reasons, logs or results', watch: POLLS }),
    ...needs('', 'pods/log', { get: 'no logs' }),
    ...needs('', 'events', { list: 'refused pods and failed mounts go unnoticed', watch: POLLS }),
    ...needs(KUEUE, 'workloads', {
      list: 'no reasons for waiting, and deactivation by Kueue goes unnoticed',
      watch: POLLS,
    }),
    ...needs(KUEUE, 'localqueues', {
      list: "a mistyped --queue is noticed late, and the queue's usage is not shown",
      watch: "the live view shows the queue's counts late",
    }),
    ...needs(`visibility.${KUEUE}`, 'localqueues/pendingworkloads', { get: 'no position in the queue' }),
    ...needs('batch', 'jobs', { patch: 'no suspend or resume outside Kueue' }, 'suspend'),
    ...needs(KUEUE, 'workloads', { patch: 'no suspend or resume under Kueue' }, 'suspend'),
    ...needs(
      '',
      'configmaps',
      {
        create: 'run --upload and --code are refused',
        get: 'run --from job/NAME cannot copy what they made, and --code is refused for a sweep',
      },
      'upload',
    ),
    ...needs('', 'configmaps', { patch: 'run --code is refused for a sweep' }, 'code'),
    ...companionNeeds('secrets', 'secret-env'),
    ...needs('', 'services', { create: 'run --nodes is refused' }, 'nodes'),
    ...needs('batch', 'cronjobs', { get: 'run --from cronjob/NAME is refused' }, 'from-cronjob'),
    ...needs(METRICS, 'pods', { list: 'no CPU or memory use in status, watch and run' }, 'usage'),
    ...streamNeeds('pods/exec', 'no exec, cp or logs --from', 'exec'),
    ...needs('', 'persistentvolumeclaims', { get: 'a mistyped pvc/NAME is noticed late' }, 'cp'),
    ...streamNeeds('pods/attach', 'no shell, attach, run -i or run -t', 'attach'),
    ...streamNeeds('pods/portforward', 'no port-forward or run --port', 'port-forward'),
  ];
  return all.filter(({ group }) => hasKueue || !group.endsWith(KUEUE));
}

/** As `kubectl auth can-i` takes it. The metrics API calls its resource `pods` too. */
export const resourceName = ({ group, resource }: Pick<RequiredPermission, 'group' | 'resource'>): string =>
  group === METRICS ? `${resource}.${group}` : resource;

/** For a kind of parent. Its feature is its name in lower case. */
export function parentNeeds({
  kind,
  group,
  resource,
}: Record<'kind' | 'group' | 'resource', string>): RequiredPermission[] {
  const costs = {
    get: `no ${kind} can be followed`,
    create: `run is refused for a ${kind}`,
    list: `list, watch and @latest leave out each ${kind}`,
    watch: POLLS,
    delete: `no delete or --rm of a ${kind}`,
    patch: `no suspend or resume of a ${kind} outside Kueue`,
  };
  return needs(group, resource, costs, kind.toLowerCase());
}

/** One rule for each resource. */
export function roleFor(needed: readonly RequiredPermission[], namespace: string): object {
  const rules = [...new Map(needed.map((need) => [resourceName(need), need]))].map(([name, { group, resource }]) => ({
    apiGroups: [group],
    resources: [resource],
    verbs: needed.filter((need) => resourceName(need) === name).map(({ verb }) => verb),
  }));
  return { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'kjob', namespace }, rules };
}
