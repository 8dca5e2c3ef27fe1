import { Semaphore } from '../support/semaphore.ts';

export type SlotTask<Value> = {
  /** Starts the work, and resolves to a function that waits for its end. */
  start(): Promise<() => Promise<Value>>;
  /** Turns a failure of either step into a value. */
  onError(error: unknown): Value;
};

/**
 * Starts the tasks one after another, with at most `maxActive` unfinished at a time. `onDone` is called for each
 * before its slot is released, and a slot is released however its task ends.
 */
export async function runInSlots<Value>(
  tasks: readonly SlotTask<Value>[],
  maxActive: number,
  onDone: (value: Value) => void | Promise<void>,
): Promise<void> {
  const slots = new Semaphore(maxActive);
  const allDone: Promise<void>[] = [];
  for (const task of tasks) {
    const release = await slots.acquire();
    const started = Promise.resolve().then(() => task.start());
    const done = started
      .then((waitForEnd) => waitForEnd())
      .catch((error: unknown) => task.onError(error))
      .then(onDone)
      .finally(release);
    allDone.push(done);
    // The last line rethrows. Until then, a rejection must not count as unhandled.
    const finished = Promise.allSettled([done]);
    // A failure to start is reported before the next task starts, so that --fail-fast can stop that one.
    await started.catch(() => finished);
  }
  await Promise.all(allDone);
}
