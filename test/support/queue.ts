import { type Json, KUEUE } from './resources.ts';
import type { NamespaceAdmin } from './cluster.ts';
import { until } from './until.ts';

const kueueObject = (kind: string, name: string, rest: object): Json => ({
  apiVersion: 'kueue.x-k8s.io/v1beta2',
  kind,
  metadata: { name },
  ...rest,
});

/** A ClusterQueue's `resourceGroups`, for one flavor. */
export function quotaOf(quota: Record<string, string>): Json[] {
  const resources = Object.entries(quota).map(([name, nominalQuota]) => ({ name, nominalQuota }));
  return [{ coveredResources: Object.keys(quota), flavors: [{ name: 'default', resources }] }];
}

/** Gives a stage a ClusterQueue named as its namespace, and LocalQueue `main`. */
export async function makeQueue(stage: NamespaceAdmin, overrides: object): Promise<void> {
  await share(stage, 'resourceflavors', kueueObject('ResourceFlavor', 'default', {}));
  await share(stage, 'workloadpriorityclasses', kueueObject('WorkloadPriorityClass', 'high', { value: 1000 }));
  const spec = {
    namespaceSelector: {},
    preemption: { withinClusterQueue: 'LowerPriority' },
    resourceGroups: quotaOf({ cpu: '100m', memory: '1Gi' }),
    ...overrides,
  };
  await stage.createGlobal(`${KUEUE}/clusterqueues`, kueueObject('ClusterQueue', stage.namespace, { spec }));
  await stage.create('localqueues', kueueObject('LocalQueue', 'main', { spec: { clusterQueue: stage.namespace } }));
  await until(async () => (await stage.get('localqueues/main')).status?.conditions?.[0]?.status === 'True');
}

/** Waits until LocalQueue `main` has admitted a Job, which then holds the quota. */
export async function untilAdmitted(stage: NamespaceAdmin): Promise<void> {
  await until(async () => (await stage.get('localqueues/main')).status.admittedWorkloads === 1);
}

/** Makes an object that all stages use, unless it is there. */
async function share(stage: NamespaceAdmin, resource: string, object: Json): Promise<void> {
  await stage.cluster.api('POST', `${KUEUE}/${resource}`, object).catch((error: Error) => {
    if (!error.message.includes('AlreadyExists')) throw error;
  });
}
