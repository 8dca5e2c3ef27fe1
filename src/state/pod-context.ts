import { groupByInvolvedObject } from '../objects/event.ts';
import { mainContainerOf, resultMarkOf } from '../objects/job.ts';
import { owningJobUid, uidOf, type Job, type KubeEvent } from '../objects/kubernetes.ts';
import type { PodHistory } from './pod-history.ts';
import type { Child, Snapshot } from './snapshot.ts';

/** What explains a pod, besides the pod itself. */
export type PodContext = {
  /** For a pod of a parent, its own Job. */
  job: Job;
  child?: Child;
  mainContainer: string | undefined;
  /** The container whose termination message is its `--result`. */
  resultContainer: string | undefined;
  /** The pod's own, oldest first. */
  events: readonly KubeEvent[];
  claimEvents: readonly KubeEvent[];
};

export function podContextsOf({ job, children, events, claimEvents }: Snapshot): (history: PodHistory) => PodContext {
  const eventsOf = groupByInvolvedObject(events);
  const mainContainer = mainContainerOf(job);
  const result = resultMarkOf(job);
  const resultContainer = result?.via === 'message' ? result.container : undefined;
  const childrenByUid = children && new Map(children.map((child) => [uidOf(child.job), child]));
  return ({ pod }) => {
    const context = { job, mainContainer, resultContainer, events: eventsOf.get(uidOf(pod)) ?? [], claimEvents };
    const child = childrenByUid?.get(owningJobUid(pod) ?? '');
    return child ? { ...context, child, job: child.job, mainContainer: mainContainerOf(child.job) } : context;
  };
}
