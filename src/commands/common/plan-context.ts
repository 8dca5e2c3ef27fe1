import { resourceOf } from '../../cluster/cluster.ts';
import { hasCode, rethrowExplained } from '../../cluster/errors.ts';
import { workloadSelector } from '../../cluster/kueue.ts';
import { isOpenShift } from '../../cluster/openshift.ts';
import { NoKubeconfig } from '../../connection/kubeconfig/select.ts';
import type { PlanContext } from '../../input/load-plan.ts';
import type { CoreObject } from '../../manifest/draft.ts';
import { LATEST } from '../../objects/job.ts';
import { uidOf } from '../../objects/kubernetes.ts';
import type { Manifest } from '../../objects/manifest.ts';
import { ignoreError, noteIgnored } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import type { App, Connected } from '../app.ts';
import { resolveName } from './targets.ts';

/** The reads that planning needs. With `offline`, the server is not asked what it is. */
export function planContext(app: App, connected: Connected, { offline = false } = {}): PlanContext {
  const { host, signal } = app;
  const { cluster, namespace, namespaceIsExplicit } = connected;
  const get = (kind: string, name: string): Promise<Manifest | undefined> =>
    cluster.get({ resource: resourceOf(kind), namespace, name }, signal);
  return {
    host,
    namespace,
    namespaceIsExplicit,
    serverMinor: async () =>
      offline
        ? undefined
        : cluster
            .serverMinor(signal)
            .catch(rethrowExplained({ verb: 'get', resource: 'the version', namespace: undefined })),
    assignsUserIds: async () => !offline && isOpenShift(cluster, signal),
    async getObject(kind, name) {
      const object = await get(kind, name).catch(
        rethrowExplained({ verb: 'get', resource: resourceOf(kind), namespace, name }),
      );
      if (object) return object;
      throw new UserError(`there is no ${kind} named "${name}" in namespace ${namespace}`, {
        nextStep: `See those that exist with: kubectl get ${resourceOf(kind)} -n ${namespace}`,
      });
    },
    findObject: (kind, name) => get(kind, name).catch(undefinedIfUnreadable),
    async configMapKeys(name) {
      if (offline) return [];
      const configMap = await cluster
        .get<CoreObject>({ resource: 'configmaps', namespace, name }, signal, 'briefly')
        .catch(ignoreError(`get configmap/${name}`, signal));
      return Object.keys(configMap?.data ?? {});
    },
    async getFlavor(query) {
      const { readFlavor } = await import('../../queues/read-flavor.ts');
      return readFlavor(cluster, query, signal).catch((cause: unknown) => {
        if (!(cause instanceof NoKubeconfig)) throw cause;
        const problem = `the GPU type "${query.name}" must be read from the cluster, even in a dry run: ${cause.message}`;
        throw new UserError(problem, { nextStep: cause.nextStep, cause });
      });
    },
    async latestName() {
      const { name, kind, jobs } = await resolveName(app, connected, LATEST);
      if (!jobs[0]?.parent) return name;
      throw new UserError(`--from cannot copy a ${kind.noun}`, { nextStep: 'Run its manifest again, with -f.' });
    },
    listJobs: async () =>
      (await cluster.list({ resource: 'jobs', namespace }, signal).catch(undefinedIfUnreadable))?.items,
    workloadsOf: async (job) =>
      (
        await cluster
          .listAs(
            (raw) => raw as Manifest,
            { resource: 'workloads', namespace, labelSelector: workloadSelector(uidOf(job)) },
            signal,
            'briefly',
          )
          .catch(undefinedIfUnreadable)
      )?.items ?? [],
  };
}

function undefinedIfUnreadable(error: unknown): undefined {
  if (!hasCode(error, 403, 404)) throw error;
  return noteIgnored('read an optional object', error);
}
