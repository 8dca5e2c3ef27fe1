import type { Cluster } from '../cluster/cluster.ts';
import { rethrowExplained } from '../cluster/errors.ts';
import type { Target } from '../kinds/kind.ts';
import { podSelectorOf } from '../objects/job.ts';
import { byCreation, uidOf } from '../objects/kubernetes.ts';
import { chooseJob, runningContainerOf, type ContainerChoice, type RunningContainer } from './container-choice.ts';
import type { ContainerWaitOptions } from './container-tracker.ts';

/** One list of pods where the container runs already. Otherwise it waits, and the sink gets the reports that say why. */
export async function findRunningContainer(
  cluster: Cluster,
  target: Target,
  choice: ContainerChoice,
  options: ContainerWaitOptions,
): Promise<RunningContainer> {
  return (
    (await containerRunningNow(cluster, target, choice, options.signal)) ??
    waitForContainer(cluster, target, choice, options)
  );
}

export async function waitForContainer(
  cluster: Cluster,
  target: Target,
  choice: ContainerChoice,
  options: ContainerWaitOptions,
): Promise<RunningContainer> {
  const { ContainerTracker } = await import('./container-tracker.ts');
  const tracker = await ContainerTracker.start(cluster, target, choice, options);
  return tracker.waitForRunning(options.signal).finally(() => tracker.stop());
}

/** Undefined unless one list of pods shows it. */
export async function containerRunningNow(
  cluster: Cluster,
  target: Target,
  wanted: ContainerChoice,
  signal: AbortSignal,
): Promise<RunningContainer | undefined> {
  if (target.jobs.length === 0) return undefined;
  const { job, choice } = chooseJob(target, wanted);
  if (job.parent) return undefined;
  const ref = { resource: 'pods', namespace: target.namespace, labelSelector: podSelectorOf(job) } as const;
  const { items } = await cluster.list(ref, signal).catch(rethrowExplained({ ...ref, verb: 'list' }));
  const own = items.filter((pod) => pod.metadata?.ownerReferences?.some(({ uid }) => uid === uidOf(job)));
  return runningContainerOf(job, own.sort(byCreation), choice);
}
