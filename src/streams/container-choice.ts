import type { Target } from '../kinds/kind.ts';
import { isIndexed, mainContainerOf, pointOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, owningJobUid, uidOf, type Job, type Pod } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, indexOf } from '../objects/pod.ts';
import { latestChildren } from '../state/children.ts';
import type { Snapshot } from '../state/snapshot.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import type { ContainerRef } from './protocol.ts';

/** `--index` and `--container`. */
export type ContainerChoice = { index?: number; container?: string };

/** `uid` is the pod's, and `restart` counts the container's earlier runs in it. */
export type RunningContainer = ContainerRef & { uid: string; restart: number; index: number | null };

export const isSameRun = (one: RunningContainer, other: RunningContainer | undefined): boolean =>
  one.uid === other?.uid && one.restart === other.restart;

/** The target's Job to look in, and what remains to choose there. In a sweep, the index picks a point. */
export function chooseJob(
  { kind, name, jobs }: Target,
  choice: ContainerChoice,
): { job: Job; choice: ContainerChoice } {
  const { index, container } = choice;
  const [first] = jobs;
  if (!first) throw new UserError(`the ${kind.noun} ${name} has no Job yet`, { nextStep: 'Try again in a moment.' });
  if (jobs.length > 1 && pointOf(first)) {
    const point = index === undefined ? undefined : jobs.find((job) => pointOf(job)?.index === index);
    if (point) return { job: point, choice: { container } };
    throw new UserError(`the ${kind.noun} ${name} has ${index === undefined ? 'several Jobs' : `no point ${index}`}`, {
      nextStep: `Pick one with --index: ${listed(jobs.map((job) => String(pointOf(job)?.index)))}.`,
    });
  }
  if (index === undefined || (!isIndexed(first) && pointOf(first)?.index === index)) {
    return { job: first, choice: { container } };
  }
  const count = first.parent
    ? (first.spec?.parallelism ?? Infinity)
    : isIndexed(first)
      ? (first.spec?.completions ?? 0)
      : 0;
  if (index < count) return { job: first, choice };
  throw new UserError(`there is no index ${index}`, {
    nextStep: count > 0 ? `The indexes go from 0 to ${count - 1}.` : 'Only an array or a sweep has indexes, from 0.',
  });
}

/** Of the pods in which the container runs, the one with the lowest index, or else the first. None that is stopping. */
export function runningContainerOf(
  job: Job,
  pods: readonly Pod[],
  choice: ContainerChoice,
): RunningContainer | undefined {
  const container = choice.container ?? mainContainerOf(job) ?? '';
  const running = pods.flatMap((pod): RunningContainer[] => {
    const status = containersOf(pod).find(({ name }) => name === container)?.status;
    const index = indexOf(pod);
    if (!status?.state?.running || pod.metadata?.deletionTimestamp || hasEnded(pod)) return [];
    if (choice.index !== undefined && index !== choice.index) return [];
    const restart = status.restartCount ?? 0;
    return [{ namespace: namespaceOf(pod), pod: nameOf(pod), container, uid: uidOf(pod), restart, index }];
  });
  return running.sort((a, b) => (a.index ?? 0) - (b.index ?? 0))[0];
}

/** The same for a Job or a parent. Among a parent's pods, it looks in the first Job of its first group that is unfinished and fits the choice. */
export function runningContainerIn(
  snapshot: Pick<Snapshot, 'job' | 'children'>,
  pods: readonly Pod[],
  choice: ContainerChoice,
): RunningContainer | undefined {
  const { groups, mainPod } = snapshot.job.parent ?? {};
  if (mainPod && choice.container === undefined) {
    const main = pods.filter((pod) => nameOf(pod) === mainPod);
    return runningContainerOf(snapshot.job, main, choice);
  }
  if (!groups || choice.container !== undefined) return runningContainerOf(snapshot.job, pods, choice);
  const children = latestChildren(snapshot).sort((a, b) => (a.replica ?? 0) - (b.replica ?? 0));
  for (const group of groups) {
    const members = children.filter((child) => child.group === group);
    const { job } =
      members.find((child) => !verdictOf(child.job) && (choice.index ?? 0) < (child.job.spec?.completions ?? 1)) ?? {};
    if (job)
      return runningContainerOf(
        job,
        pods.filter((pod) => owningJobUid(pod) === uidOf(job)),
        choice,
      );
    if (members.length === 0) break;
  }
  return undefined;
}

/** Only a pod can prove a name wrong, since a webhook may add containers that the template does not have. */
export function checkContainerName(pods: readonly Pod[], { container }: ContainerChoice): void {
  const names = [...new Set(pods.flatMap(containersOf).map(({ name }) => name))];
  if (container === undefined || names.length === 0 || names.includes(container)) return;
  throw new UserError(`the Job has no container named "${container}"`, {
    nextStep: `Its containers are: ${listed(names)}.`,
  });
}
