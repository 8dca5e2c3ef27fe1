import { nullIfForbidden } from '../cluster/errors.ts';
import { listWorkloads } from '../cluster/kueue.ts';
import { readJob } from '../kinds/read-parents.ts';
import { podSelectorsOf, verdictOf } from '../objects/job.ts';
import { uidOf, type Pod } from '../objects/kubernetes.ts';
import type { Clock } from '../support/clock.ts';
import { ignoreError } from '../support/debug.ts';
import type { TrackedJob } from './tracked-job.ts';
import type { Tracker } from './tracker.ts';

/** How long a watch gets to deliver the last state of an object that a direct read shows to be gone. */
const WATCH_LAG_MS = 2500;

/** Reads the Job and its objects directly, since watches may lag and are not ordered against each other. */
export async function refreshJob(tracker: Tracker, tracked: TrackedJob, signal: AbortSignal): Promise<void> {
  const { access } = tracker.cache;
  if (tracked.presence !== 'deleted' && !verdictOf(tracked.job)) await readAgain(tracker, tracked, signal);
  if (tracked.job.spec?.suspend && access.workloads === 'readable') await readWorkloads(tracker, tracked, signal);
  if (access.jobs !== 'forbidden') await readChildren(tracker, tracked, signal);
  if (access.pods !== 'forbidden') await readPods(tracker, tracked, signal);
  tracker.reassess(tracked);
}

async function readAgain(tracker: Tracker, tracked: TrackedJob, signal: AbortSignal): Promise<void> {
  const { cluster, cache, directReads } = tracker;
  const job = await directReads.run(() => readJob(cluster, tracked.job, signal));
  if (job && uidOf(job) === tracked.uid) return cache.put('jobs', job);
  await waitForWatch(cluster.clock, tracked, () => tracked.presence !== 'present', signal);
  if (tracked.presence === 'present') cache.put('jobs', tracked.job, 'vanished');
}

async function readWorkloads(
  tracker: Tracker,
  { ref, workloadOwnerUid }: TrackedJob,
  signal: AbortSignal,
): Promise<void> {
  const { cluster, cache, directReads } = tracker;
  const workloads = await directReads
    .run(() => listWorkloads(cluster, ref.namespace, workloadOwnerUid, signal))
    .catch(ignoreError('list workloads', signal));
  for (const workload of workloads ?? []) cache.put('workloads', workload);
  // After a failed list, the lack of a Workload proves nothing.
  if (!workloads) cache.setAccess('workloads', 'unknown');
}

async function readChildren(tracker: Tracker, { job, ref }: TrackedJob, signal: AbortSignal): Promise<void> {
  const { cluster, cache, directReads } = tracker;
  if (!job.parent) return;
  const query = { resource: 'jobs', namespace: ref.namespace, labelSelector: job.parent.jobSelector } as const;
  const listed = await directReads.run(() => cluster.list(query, signal)).catch(nullIfForbidden);
  if (!listed) cache.setAccess('jobs', 'forbidden');
  for (const child of listed?.items ?? []) cache.putLoaded('jobs', child);
}

async function readPods(tracker: Tracker, tracked: TrackedJob, signal: AbortSignal): Promise<void> {
  const { cluster, cache, directReads } = tracker;
  const { namespace } = tracked.ref;
  const presentPods = (): Pod[] => tracked.pods.flatMap(({ pod, gone }) => (gone ? [] : pod));
  const before = presentPods();
  const list = async (labelSelector: string): Promise<Pod[]> =>
    (await directReads.run(() => cluster.list({ resource: 'pods', namespace, labelSelector }, signal))).items;
  const listed = await Promise.all(podSelectorsOf(tracked.job).map(list)).catch(ignoreError('list pods', signal));
  signal.throwIfAborted();
  if (!listed) return;
  for (const pod of listed.flat()) cache.put('pods', pod);
  const listedUids = new Set(listed.flat().map(uidOf));
  const goneUids = new Set(before.map(uidOf).filter((uid) => !listedUids.has(uid)));
  const stalePods = (): Pod[] => presentPods().filter((pod) => goneUids.has(uidOf(pod)));
  await waitForWatch(cluster.clock, tracked, () => stalePods().length === 0, signal);
  for (const pod of stalePods()) cache.put('pods', pod, 'vanished');
}

async function waitForWatch(
  clock: Clock,
  tracked: TrackedJob,
  hasCaughtUp: () => boolean,
  signal: AbortSignal,
): Promise<void> {
  const deadline = clock.now() + WATCH_LAG_MS;
  while (!hasCaughtUp() && clock.now() < deadline) await tracked.changed.wait(signal, deadline - clock.now());
}
