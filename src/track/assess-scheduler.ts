import type { Clock } from '../support/clock.ts';

const MAX_PAUSE_MS = 500;
/** Assessing takes at most a fifth of the CPU. */
const PAUSE_PER_WORK = 4;

/** Batches assessments, so that a Job of many pods is assessed once for many changes. */
export class AssessScheduler<Item> {
  readonly #clock: Clock;
  readonly #assess: (item: Item) => void;
  readonly #due = new Set<Item>();
  readonly #cancelTimers = new Map<Item, () => void>();
  #cancelBatch: (() => void) | undefined;
  #pausedUntil = 0;
  #isStopped = false;

  constructor(clock: Clock, assess: (item: Item) => void) {
    this.#clock = clock;
    this.#assess = assess;
  }

  /** Assesses the item with the next batch. */
  soon(item: Item): void {
    if (this.#isStopped) return;
    this.#due.add(item);
    const pauseMs = Math.max(0, this.#pausedUntil - performance.now());
    this.#cancelBatch ??= this.#clock.setTimer(pauseMs, () => this.#runBatch());
  }

  after(item: Item, ms: number): void {
    this.#cancelTimers.get(item)?.();
    if (this.#isStopped) return;
    const cancel = this.#clock.setTimer(ms, () => this.soon(item));
    this.#cancelTimers.set(item, cancel);
  }

  cancel(item: Item): void {
    this.#due.delete(item);
    this.#cancelTimers.get(item)?.();
    this.#cancelTimers.delete(item);
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelBatch?.();
    for (const cancel of this.#cancelTimers.values()) cancel();
  }

  #runBatch(): void {
    const startedAt = performance.now();
    this.#cancelBatch = undefined;
    for (const item of this.#due) {
      this.#due.delete(item);
      this.#assess(item);
    }
    const endedAt = performance.now();
    this.#pausedUntil = endedAt + Math.min(MAX_PAUSE_MS, (endedAt - startedAt) * PAUSE_PER_WORK);
  }
}
