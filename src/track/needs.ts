import type { Selectors } from '../cluster/cluster.ts';
import { workloadSelector } from '../cluster/kueue.ts';
import { workloadOwnerUid } from '../kinds/kinds.ts';
import { externalControllerOf, hasProbes, podSelectorOf, verdictOf } from '../objects/job.ts';
import { nameOf, uidOf } from '../objects/kubernetes.ts';
import { mayHaveWorkload } from '../objects/kueue.ts';
import { STOP_CODES } from '../objects/pod.ts';
import type { Resources } from '../objects/trim.ts';
import { DETAILS } from '../state/report.ts';
import type { TrackedJob } from './tracked-job.ts';

/** Above this many pending pods, one list of the namespace's warnings is cheaper than a list for each pod. */
const MAX_POD_EVENT_QUERIES = 3;

/** Objects that can be listed and watched, in the tracker's namespace. */
export type Query = Selectors & { type: 'query'; resource: Exclude<keyof Resources, 'jobs'> };
export type PositionNeed = { type: 'position'; namespace: string; queue: string };
export type JobNameNeed = { type: 'jobName'; namespace: string; uid: string };

/** Something that must be loaded to report on a Job. */
export type Need = Query | PositionNeed | JobNameNeed;

export type NeedOptions = {
  isWatching: boolean;
  /** Narrows each query to this Job. Otherwise all Jobs share one query for each resource. */
  isOnlyJob: boolean;
  /** Loads the events of a Job that has ended too. They show its earlier attempts. */
  withPastEvents: boolean;
  /** Loads the LocalQueues, for their counts. */
  withQueueCounts: boolean;
};

export const query = (resource: Query['resource'], selectors?: Selectors): Query => ({
  type: 'query',
  resource,
  ...selectors,
});

export const queryKey = ({ resource, labelSelector = '', fieldSelector = '' }: Query): string =>
  `${resource} ${labelSelector} ${fieldSelector}`;

/** What the Job needs, going by the Job alone. */
export function needsOfJob({ job, uid }: TrackedJob, options: NeedOptions): Need[] {
  const { isOnlyJob } = options;
  const needs: Need[] = [];
  if (!externalControllerOf(job)) needs.push(query('pods', isOnlyJob ? { labelSelector: podSelectorOf(job) } : {}));
  if (mayHaveWorkload(job)) {
    needs.push(query('workloads', isOnlyJob ? { labelSelector: workloadSelector(workloadOwnerUid(job)) } : {}));
  }
  if (options.withPastEvents || !verdictOf(job) || (verdictOf(job)?.type === 'Failed' && hasProbes(job))) {
    // A field selector takes one uid, and pods come and go, so a watch takes all events.
    if (options.isWatching) needs.push(query('events'));
    else if (isOnlyJob) needs.push(eventsOf(uid));
  }
  return needs;
}

/** What more it needs, going by its latest report. */
export function needsOfReport(tracked: TrackedJob, options: NeedOptions): Need[] {
  const { namespace } = tracked.ref;
  const { state, reason, queue } = tracked.report;
  const needs: Need[] = options.isWatching ? [] : warningQueries(tracked, options);
  if (tracked.report[DETAILS]?.hasUnboundClaims) needs.push(CLAIM_EVENTS);
  if (!options.isWatching && options.isOnlyJob) needs.push(...killQueries(tracked));
  if (queue && options.withQueueCounts) needs.push(query('localqueues'));
  // Other Jobs' Workloads show whether Kueue is working through a backlog.
  if (reason === 'NoWorkload') needs.push(query('workloads'));
  // Only events record when the attempts before an eviction began.
  if (!options.isWatching && !options.isOnlyJob && queue?.evictions) {
    needs.push(query('events', { fieldSelector: 'involvedObject.kind=Job' }));
  }
  if (state === 'queued' && reason !== 'AdmissionChecks' && queue?.workload && !queue.admitted) {
    needs.push({ type: 'position', namespace, queue: queue.name });
  }
  // One request for each preemptor is too dear for a table of many Jobs.
  if (options.isWatching || options.isOnlyJob) {
    for (const uid of tracked.unnamedPreemptors) needs.push({ type: 'jobName', namespace, uid });
  }
  return needs;
}

/** A rejected pod and a failed mount show only in events. */
function warningQueries({ job, report, pods }: TrackedJob, { isOnlyJob }: NeedOptions): Query[] {
  const pending = pods.filter(({ pod }) => pod.status?.phase === 'Pending');
  if (isOnlyJob && pending.length <= MAX_POD_EVENT_QUERIES) return pending.map(({ pod }) => eventsOf(uidOf(pod)));
  const lacksPods =
    !job.spec?.suspend && report.finishedAt === null && report.counts.running < report.counts.parallelism;
  return lacksPods || pending.length > 0 ? [query('events', { fieldSelector: 'type=Warning' })] : [];
}

/** Only its events say that the kubelet killed a container, for a probe or a hook. */
function killQueries({ job, pods, report: { culprit, exitCode } }: TrackedJob): Query[] {
  if (!hasProbes(job) && !STOP_CODES.includes(exitCode ?? 0)) return [];
  return pods.filter(({ pod }) => nameOf(pod) === culprit?.pod).map(({ pod }) => eventsOf(uidOf(pod)));
}

export const CLAIM_EVENTS = query('events', { fieldSelector: 'involvedObject.kind=PersistentVolumeClaim' });

const eventsOf = (uid: string): Query => query('events', { fieldSelector: `involvedObject.uid=${uid}` });
