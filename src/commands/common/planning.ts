import { resourceOf } from '../../cluster/cluster.ts';
import { hasCode, refused } from '../../cluster/errors.ts';
import { workloadsPlace } from '../../cluster/kueue.ts';
import type { PlanContext } from '../../input/load-plan.ts';
import { uidOf, type KubeObject } from '../../objects/kubernetes.ts';
import { UserError } from '../../support/errors.ts';
import type { App, Connected } from '../app.ts';

/** Lets the planner ask the cluster what it must. With `offline`, it does not ask for the server's version. */
export function planContext(
  app: App,
  { cluster, namespace, namespaceIsExplicit }: Connected,
  { offline = false } = {},
): PlanContext {
  const { host, signal } = app;
  const get = (kind: string, name: string): Promise<KubeObject | undefined> =>
    cluster.get({ resource: resourceOf(kind), namespace, name }, signal);
  return {
    host,
    namespace,
    namespaceIsExplicit,
    serverMinor: async () =>
      offline
        ? undefined
        : cluster.serverMinor(signal).catch(refused({ verb: 'get', resource: 'the version', namespace: undefined })),
    async getObject(kind, name) {
      const object = await get(kind, name).catch(refused({ verb: 'get', resource: resourceOf(kind), namespace, name }));
      if (object) return object;
      throw new UserError(`there is no ${kind} named "${name}" in namespace ${namespace}`, {
        nextStep: `See those that exist with: kubectl get ${resourceOf(kind)} -n ${namespace}`,
      });
    },
    findObject: (kind, name) => get(kind, name).catch(unlessUnreadable),
    workloadsOf: async (job) =>
      (
        await cluster
          .listAs((raw) => raw as KubeObject, workloadsPlace(namespace, uidOf(job)), signal, 'briefly')
          .catch(unlessUnreadable)
      )?.items ?? [],
  };
}

function unlessUnreadable(error: unknown): undefined {
  if (hasCode(error, 403, 404)) return undefined;
  throw error;
}
