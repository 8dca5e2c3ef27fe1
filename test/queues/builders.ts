// Kueue's objects as v1beta2 serves them. An amount is keyed by `FLAVOR RESOURCE`.
import { groupBy } from '../../src/support/group-by.ts';

export const GPU = 'nvidia.com/gpu';

function byFlavor(amounts, toResource) {
  const entries = Object.entries(amounts).map(([key, value]) => [...key.split(' '), value]);
  return [...groupBy(entries, ([flavor]) => flavor)].map(([name, own]) => ({
    name,
    resources: own.map(([, resource, value]) => ({ name: resource === 'gpu' ? GPU : resource, ...toResource(value) })),
  }));
}

const totals = (amounts) => byFlavor(amounts, (total) => ({ total: String(total) }));
const groupsOf = (quotas) => [
  { flavors: byFlavor(quotas, ({ used: _used, quota, ...limits }) => ({ nominalQuota: String(quota), ...limits })) },
];

export const active = (status = 'True', reason = 'Ready', message = '') => [
  { type: 'Active', status, reason, message },
];

/** Each of `quotas` is `{ quota, used, borrowingLimit, lendingLimit }`. */
export function aClusterQueue(name, quotas, spec = {}) {
  const used = Object.fromEntries(Object.entries(quotas).map(([key, one]) => [key, one.used ?? 0]));
  return {
    metadata: { name },
    spec: { resourceGroups: groupsOf(quotas), ...spec },
    status: { conditions: active(), flavorsReservation: totals(used) },
  };
}

export const aCohort = (name, quotas, spec = {}) => ({
  metadata: { name },
  spec: { resourceGroups: groupsOf(quotas), ...spec },
});

export const aLocalQueue = (name, clusterQueue, used, { namespace = 'ml', spec = {}, status = {} } = {}) => ({
  metadata: { name, namespace },
  spec: { clusterQueue, ...spec },
  status: { conditions: active(), pendingWorkloads: 0, admittedWorkloads: 0, flavorsUsage: totals(used), ...status },
});

/** Each pod set is `[flavor, usage]`. With none, the Workload is pending. */
export const aWorkload = (name, queueName, podSets = [], { kind = 'Job', spec = {}, conditions = [] } = {}) => ({
  metadata: { name: `workload-${name}`, namespace: 'ml', ownerReferences: [{ kind, name }] },
  spec: { queueName, ...spec },
  status: {
    conditions: [{ type: 'QuotaReserved', status: podSets.length > 0 ? 'True' : 'False' }, ...conditions],
    admission: {
      podSetAssignments: podSets.map(([flavor, resourceUsage]) => ({
        flavors: Object.fromEntries(Object.keys(resourceUsage).map((resource) => [resource, flavor])),
        resourceUsage,
      })),
    },
  },
});
