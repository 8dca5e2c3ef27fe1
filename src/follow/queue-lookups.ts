import type { Cluster } from '../cluster/cluster.ts';
import { hasCode } from '../cluster/errors.ts';
import { jobNameByUid, readPositions } from '../cluster/kueue.ts';
import type { World } from '../cluster/world.ts';
import { sleep } from '../support/async.ts';
import type { Source } from './events.ts';
import type { Tracker } from './tracker.ts';

const POLL_MS = 10_000;
/** Kueue lists a Workload as pending only a moment after it has made it. */
const FIRST_POLLS_MS = [0, 1000];
const SHORTEST_LIST = 1000;

type Surroundings = {
  cluster: Cluster;
  world: World;
  signal: AbortSignal;
  touch(jobUid: string): void;
  noteAccess(source: Source, readable: boolean): void;
};

/** Asks for what no watch tells: positions, once for each LocalQueue, and the names of preemptors. */
export class QueueLookups {
  readonly #around: Surroundings;
  readonly #waiting = new Map<string, Set<string>>();
  readonly #queueOf = new Map<string, string>();
  readonly #askedNames = new Set<string>();
  #isForbidden = false;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  consider(tracker: Tracker): void {
    const queue = waitingIn(tracker);
    const key = queue && `${tracker.ref.namespace}/${queue}`;
    if (key !== this.#queueOf.get(tracker.uid)) {
      this.#waiting.get(this.#queueOf.get(tracker.uid) ?? '')?.delete(tracker.uid);
      this.#queueOf.delete(tracker.uid);
      this.#around.world.positions.delete(tracker.uid);
    }
    if (key && !this.#isForbidden) {
      this.#queueOf.set(tracker.uid, key);
      if (!this.#waiting.get(key)?.add(tracker.uid))
        this.#poll(tracker.ref.namespace, queue, tracker.uid).catch(() => {});
    }
    for (const uid of unnamedPreemptors(tracker, this.#around.world)) {
      if (!this.#askedNames.has(uid))
        void lookUpName(this.#around, tracker, uid).then(() => this.#around.touch(tracker.uid));
      this.#askedNames.add(uid);
    }
  }

  async #poll(namespace: string, name: string, firstUid: string): Promise<void> {
    const { cluster, world, signal } = this.#around;
    const waiting = new Set([firstUid]);
    this.#waiting.set(`${namespace}/${name}`, waiting);
    for (let polls = 0; waiting.size > 0 && !this.#isForbidden; polls++) {
      const isKnown = [...waiting].every((uid) => world.positions.has(uid));
      await sleep((isKnown ? undefined : FIRST_POLLS_MS[polls]) ?? POLL_MS, signal);
      if (waiting.size === 0) break;
      const queue = { namespace, name, limit: positionsLimit(waiting.size) };
      const positions = await readPositions(cluster, queue, signal).catch((error: unknown) => {
        this.#isForbidden = hasCode(error, 403) && !error.passing;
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
    this.#waiting.delete(`${namespace}/${name}`);
  }
}

export const positionsLimit = (waitingJobs: number): number => Math.max(SHORTEST_LIST, waitingJobs * 2);

/** The LocalQueue in which the Job has a position. */
export function waitingIn({ report: { state, reason, queue } }: Tracker): string | undefined {
  const isPending = state === 'queued' && reason !== 'AdmissionChecks' && queue?.workload && !queue.admitted;
  return isPending ? queue.name : undefined;
}

export function unnamedPreemptors(tracker: Tracker, world: World): string[] {
  const uids = tracker.assessment.memory.turns.flatMap(({ preemptorUid }) => preemptorUid ?? []);
  return [...new Set(uids)].filter((uid) => !world.jobs.has(uid) && !world.otherJobNames.has(uid));
}

/** A preemptor in another namespace stays nameless. */
export async function lookUpName(
  around: Pick<Surroundings, 'cluster' | 'world' | 'signal'>,
  tracker: Tracker,
  uid: string,
): Promise<void> {
  const name = await jobNameByUid(around.cluster, tracker.ref.namespace, uid, around.signal).catch(() => undefined);
  if (name) around.world.otherJobNames.set(uid, name);
}
