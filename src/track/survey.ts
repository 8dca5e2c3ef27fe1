import type { Cluster, Selectors } from '../cluster/cluster.ts';
import { hasCode } from '../cluster/errors.ts';
import { readPositions, workloadQuery } from '../cluster/kueue.ts';
import { ObjectCache } from './object-cache.ts';
import { podSelectorOf } from '../objects/job.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';
import { mayHaveWorkload } from '../objects/kueue.ts';
import type { JobReport } from '../state/report.ts';
import type { OptionalSource } from '../events/events.ts';
import { lookUpName, positionsLimit, unnamedPreemptors, waitingIn } from './queue-lookups.ts';
import { TrackedJob } from './tracked-job.ts';

/** For more pods than this, one list of the namespace's warnings is cheaper than a call for each. */
const FEW_PODS = 3;

export type Survey = { trackers: TrackedJob[]; forbidden: OptionalSource[] };

/** What can be said from the Job alone. */
export function reportOf(job: Job, now: number): JobReport {
  return new TrackedJob(new ObjectCache(), job).assess(now).report;
}

/** One look at some Jobs, with no watch. `jobs` may still be on its way, so that Workloads are listed meanwhile. */
export async function surveyJobs(
  cluster: Cluster,
  namespace: string | undefined,
  jobs: readonly Job[] | Promise<Job[]>,
  signal: AbortSignal,
  { withEvents = true } = {},
): Promise<Survey> {
  const reader = new Reader(cluster, namespace, signal);
  const early = jobs instanceof Promise ? reader.read('workloads') : undefined;
  early?.catch(() => {});
  const found = await jobs;
  const only = found.length === 1 && !early ? found[0] : undefined;
  for (const job of found) reader.world.put('jobs', job);
  // Pods are read after their Jobs, so that they are at least as new as any verdict.
  await Promise.all([
    found.some(mayHaveWorkload) && (early ?? reader.read('workloads', only && workloadQuery(namespace, uidOf(only)))),
    found.length > 0 && reader.read('pods', only && { labelSelector: podSelectorOf(only) }),
    only && withEvents && reader.read('events', eventsOf(uidOf(only))),
  ]);
  const trackers = found.map((job) => new TrackedJob(reader.world, job));
  for (const tracker of trackers) tracker.assess(cluster.now());
  const learned = await Promise.all([
    withEvents ? reader.readWaits(trackers, only !== undefined) : [],
    reader.readPositions(trackers),
    only && reader.readPreemptors(trackers),
  ]);
  for (const tracker of new Set(learned.flatMap((changed) => changed ?? []))) tracker.startOver(cluster.now());
  return { trackers, forbidden: [...reader.forbidden] };
}

const eventsOf = (uid: string): Selectors => ({ fieldSelector: `involvedObject.uid=${uid}` });

/** Each of its second looks resolves to the Jobs that it may have told something new of. */
class Reader {
  readonly world = new ObjectCache();
  readonly forbidden = new Set<OptionalSource>();
  readonly cluster: Cluster;
  readonly signal: AbortSignal;
  readonly #namespace: string | undefined;

  constructor(cluster: Cluster, namespace: string | undefined, signal: AbortSignal) {
    this.cluster = cluster;
    this.#namespace = namespace;
    this.signal = signal;
  }

  async read(resource: 'pods' | 'workloads' | 'events', selectors: Selectors = {}): Promise<void> {
    // Without the pods a failed Job's code would come out as 1, so only a refusal will do instead.
    const patience = resource === 'pods' ? 'persistently' : 'briefly';
    try {
      const { items } = await this.cluster.list(
        { ...selectors, resource, namespace: this.#namespace },
        this.signal,
        patience,
      );
      for (const item of items) this.world.put(resource, item);
      this.world.access[resource] = 'readable';
    } catch (error) {
      this.signal.throwIfAborted();
      if (hasCode(error, 403)) this.forbidden.add(resource);
      if (hasCode(error, 403, 404)) this.world.access[resource] = error.code === 403 ? 'forbidden' : 'absent';
      else if (resource === 'pods') throw error;
    }
  }

  /** Refused pods and failed mounts show in events only. */
  async readWaits(trackers: TrackedJob[], hasJobEvents: boolean): Promise<TrackedJob[]> {
    const waiting = trackers.filter(({ job, report }) => {
      const isShort =
        !job.spec?.suspend && report.finishedAt === null && report.counts.running < report.counts.parallelism;
      return isShort || report.pods.some(({ phase }) => phase === 'Pending');
    });
    const pods = waiting.flatMap((tracker) => tracker.pods).filter(({ pod }) => pod.status?.phase === 'Pending');
    if (waiting.length === 0 || this.forbidden.has('events')) return [];
    if (hasJobEvents && pods.length <= FEW_PODS)
      await Promise.all(pods.map(({ pod }) => this.read('events', eventsOf(uidOf(pod)))));
    else await this.read('events', { fieldSelector: 'type=Warning' });
    return waiting;
  }

  async readPositions(trackers: TrackedJob[]): Promise<TrackedJob[]> {
    const waiting = trackers.filter(waitingIn);
    const queues = new Map(waiting.map((tracker) => [`${tracker.ref.namespace}/${waitingIn(tracker)}`, tracker]));
    await Promise.all(
      [...queues.values()].map(async (tracker) => {
        const queue = {
          namespace: tracker.ref.namespace,
          name: waitingIn(tracker) ?? '',
          limit: positionsLimit(waiting.length),
        };
        const positions = await readPositions(this.cluster, queue, this.signal).catch((error: unknown) => {
          if (hasCode(error, 403)) this.forbidden.add('positions');
        });
        for (const [uid, position] of positions ?? []) this.world.positions.set(uid, position);
      }),
    );
    return waiting;
  }

  async readPreemptors(trackers: TrackedJob[]): Promise<TrackedJob[]> {
    const asked = trackers.flatMap((tracker) =>
      unnamedPreemptors(tracker, this.world).map((uid) => ({ tracker, uid })),
    );
    await Promise.all(asked.map(({ tracker, uid }) => lookUpName(this, tracker, uid)));
    return asked.map(({ tracker }) => tracker);
  }
}
