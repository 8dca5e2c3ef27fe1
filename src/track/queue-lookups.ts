import type { Cluster } from '../cluster/cluster.ts';
import { hasCode } from '../cluster/errors.ts';
import { jobNameByUid, readPositions } from '../cluster/kueue.ts';
import type { ObjectCache } from './object-cache.ts';
import { Notifier } from '../support/notifier.ts';
import type { OptionalSource } from '../events/events.ts';
import type { TrackedJob } from './tracked-job.ts';

const POLL_MS = 10_000;
const POLL_EACH_MS = 10;
/** Kueue lists a Workload as pending only a moment after it has made it. */
const QUICK_POLLS = 3;
const QUICK_POLL_MS = 400;
const SHORTEST_LIST = 1000;

type Surroundings = {
  cluster: Cluster;
  world: ObjectCache;
  signal: AbortSignal;
  touch(jobUid: string): void;
  noteAccess(source: OptionalSource, readable: boolean): void;
};

type Queue = {
  namespace: string;
  name: string;
  waiting: Set<string>;
  quickPolls: number;
  joined: Notifier;
  isPolled: boolean;
};

/** Asks for what no watch tells: positions, once for each LocalQueue, and the names of preemptors. */
export class QueueLookups {
  readonly #around: Surroundings;
  readonly #queues = new Map<string, Queue>();
  readonly #queueOf = new Map<string, Queue>();
  readonly #askedNames = new Set<string>();
  #isForbidden = false;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  consider(tracker: TrackedJob): void {
    const { uid, ref } = tracker;
    const name = waitingIn(tracker);
    const queue = name === undefined || this.#isForbidden ? undefined : this.#queueNamed(ref.namespace, name);
    if (queue !== this.#queueOf.get(uid)) {
      this.#queueOf.get(uid)?.waiting.delete(uid);
      this.#queueOf.delete(uid);
      this.#around.world.positions.delete(uid);
      if (queue) this.#join(queue, uid);
    }
    for (const preemptor of unnamedPreemptors(tracker, this.#around.world)) {
      if (this.#askedNames.has(preemptor)) continue;
      this.#askedNames.add(preemptor);
      void lookUpName(this.#around, tracker, preemptor).then(() => this.#around.touch(uid));
    }
  }

  #queueNamed(namespace: string, name: string): Queue {
    const key = `${namespace}/${name}`;
    const queue = this.#queues.get(key) ?? {
      namespace,
      name,
      waiting: new Set(),
      quickPolls: 0,
      joined: new Notifier(this.#around.cluster.clock),
      isPolled: false,
    };
    this.#queues.set(key, queue);
    return queue;
  }

  #join(queue: Queue, uid: string): void {
    this.#queueOf.set(uid, queue);
    queue.waiting.add(uid);
    queue.quickPolls = QUICK_POLLS;
    queue.joined.notify();
    if (!queue.isPolled) this.#poll(queue).catch(() => {});
  }

  async #poll(queue: Queue): Promise<void> {
    const { world, signal } = this.#around;
    queue.isPolled = true;
    // The other Jobs of a first list join meanwhile.
    await this.#around.cluster.clock.sleep(0, signal);
    while (queue.waiting.size > 0 && !this.#isForbidden) {
      queue.quickPolls--;
      await this.#readPositions(queue);
      // The longer the list, the dearer it is to ask for.
      await this.#around.cluster.clock.sleep(QUICK_POLL_MS + queue.waiting.size, signal);
      const isOwed = queue.quickPolls > 0 && [...queue.waiting].some((uid) => !world.positions.has(uid));
      if (!isOwed) await queue.joined.wait(signal, POLL_MS + queue.waiting.size * POLL_EACH_MS);
    }
    queue.isPolled = false;
  }

  async #readPositions({ namespace, name, waiting }: Queue): Promise<void> {
    const { cluster, world, signal } = this.#around;
    const positions = await readPositions(
      cluster,
      { namespace, name, limit: positionsLimit(waiting.size) },
      signal,
    ).catch((error: unknown) => {
      this.#isForbidden = hasCode(error, 403) && !error.isTransient;
      if (this.#isForbidden) this.#around.noteAccess('positions', false);
    });
    for (const uid of positions ? waiting : []) {
      const position = positions?.get(uid);
      if (position === world.positions.get(uid)) continue;
      if (position === undefined) world.positions.delete(uid);
      else world.positions.set(uid, position);
      this.#around.touch(uid);
    }
  }
}

export const positionsLimit = (waitingJobs: number): number => Math.max(SHORTEST_LIST, waitingJobs * 2);

/** The LocalQueue in which the Job has a position. */
export function waitingIn({ report: { state, reason, queue } }: TrackedJob): string | undefined {
  const isPending = state === 'queued' && reason !== 'AdmissionChecks' && queue?.workload && !queue.admitted;
  return isPending ? queue.name : undefined;
}

export function unnamedPreemptors(tracker: TrackedJob, world: ObjectCache): string[] {
  const uids = tracker.assessment.history.transitions.flatMap(({ preemptorUid }) => preemptorUid ?? []);
  return [...new Set(uids)].filter((uid) => !world.jobs.has(uid) && !world.otherJobNames.has(uid));
}

/** A preemptor in another namespace stays nameless. */
export async function lookUpName(
  around: Pick<Surroundings, 'cluster' | 'world' | 'signal'>,
  tracker: TrackedJob,
  uid: string,
): Promise<void> {
  const name = await jobNameByUid(around.cluster, tracker.ref.namespace, uid, around.signal).catch(() => undefined);
  if (name) around.world.otherJobNames.set(uid, name);
}
