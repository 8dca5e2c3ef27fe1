import { groupByInvolvedObject } from '../objects/event.ts';
import { mainContainerOf, resultMarkOf } from '../objects/job.ts';
import { uidOf, type Job, type KubeEvent } from '../objects/kubernetes.ts';
import type { PodHistory } from './pod-history.ts';
import type { Snapshot } from './snapshot.ts';

/** What explains a pod, besides the pod itself. */
export type PodContext = {
  job: Job;
  mainContainer: string | undefined;
  /** The container whose termination message is its `--result`. */
  resultContainer: string | undefined;
  /** The pod's own, oldest first. */
  events: readonly KubeEvent[];
  claimEvents: readonly KubeEvent[];
};

export function podContextsOf({ job, events, claimEvents }: Snapshot): (history: PodHistory) => PodContext {
  const eventsOf = groupByInvolvedObject(events);
  const mainContainer = mainContainerOf(job);
  const result = resultMarkOf(job);
  const resultContainer = result?.via === 'message' ? result.container : undefined;
  return ({ pod }) => ({ job, mainContainer, resultContainer, events: eventsOf.get(uidOf(pod)) ?? [], claimEvents });
}
