import { ignoreError } from '../support/debug.ts';
import { Notifier } from '../support/notifier.ts';
import type { FeedContext } from './feed.ts';
import type { PositionNeed } from './queries.ts';
import { lookUpPositions } from './queue-lookups.ts';

const POLL_MS = 10_000;
const POLL_MS_PER_JOB = 10;
/** Kueue lists a Workload as pending only a moment after it has created it. */
const QUICK_POLLS = 3;
const QUICK_POLL_MS = 400;

type PolledQueue = {
  need: PositionNeed;
  jobUids: Set<string>;
  quickPollsLeft: number;
  jobJoined: Notifier;
  isPolling: boolean;
};

/** Keeps the positions of waiting Jobs in the cache. The visibility API has no watch, so each LocalQueue is polled. */
export class PositionPoller {
  readonly #context: FeedContext;
  readonly #queues = new Map<string, PolledQueue>();
  readonly #queueOfJob = new Map<string, PolledQueue>();

  constructor(context: FeedContext) {
    this.#context = context;
  }

  /** With no need, the Job has left its queue. */
  update(jobUid: string, need: PositionNeed | undefined): void {
    const queue = need && !this.#isForbidden ? this.#queueFor(need) : undefined;
    const before = this.#queueOfJob.get(jobUid);
    if (queue === before) return;
    before?.jobUids.delete(jobUid);
    this.#queueOfJob.delete(jobUid);
    this.#context.cache.setPosition(jobUid, undefined);
    if (!queue) return;
    this.#queueOfJob.set(jobUid, queue);
    queue.jobUids.add(jobUid);
    queue.quickPollsLeft = QUICK_POLLS;
    queue.jobJoined.notify();
    if (!queue.isPolling) this.#poll(queue).catch(ignoreError('poll queue positions', this.#context.signal));
  }

  get #isForbidden(): boolean {
    return this.#context.cache.access.positions === 'forbidden';
  }

  #queueFor(need: PositionNeed): PolledQueue {
    const key = `${need.namespace}/${need.queue}`;
    const queue = this.#queues.get(key) ?? {
      need,
      jobUids: new Set(),
      quickPollsLeft: 0,
      jobJoined: new Notifier(this.#context.cluster.clock),
      isPolling: false,
    };
    this.#queues.set(key, queue);
    return queue;
  }

  async #poll(queue: PolledQueue): Promise<void> {
    const { cluster, cache, signal } = this.#context;
    const { jobUids } = queue;
    queue.isPolling = true;
    // Lets the other Jobs of the same list join first.
    await cluster.clock.sleep(0, signal);
    while (jobUids.size > 0 && !this.#isForbidden) {
      queue.quickPollsLeft--;
      const positions = await lookUpPositions(this.#context, queue.need, jobUids.size);
      if (positions) for (const uid of jobUids) cache.setPosition(uid, positions.get(cache.queuedUidOf(uid)));
      // A longer queue costs the server more to list.
      await cluster.clock.sleep(QUICK_POLL_MS + jobUids.size, signal);
      const pollsQuickly = queue.quickPollsLeft > 0 && [...jobUids].some((uid) => cache.positionOf(uid) === undefined);
      if (!pollsQuickly) await queue.jobJoined.wait(signal, POLL_MS + jobUids.size * POLL_MS_PER_JOB);
    }
    queue.isPolling = false;
  }
}
