import { Semaphore } from '../support/semaphore.ts';

export type SlotTask<Result> = {
  /** Begins the work, and resolves to what carries it to its end. */
  begin(): Promise<() => Promise<Result>>;
  /** Turns a failure of either step into a result. */
  failed(error: unknown): Result;
};

/**
 * Begins the tasks one after another, with at most `most` begun and unfinished at a time. `ended` is told of each
 * before its slot is handed on, and a slot is freed however its task ends.
 */
export async function runInSlots<Result>(
  tasks: readonly SlotTask<Result>[],
  most: number,
  ended: (result: Result) => void,
): Promise<void> {
  const slots = new Semaphore(most);
  const running: Promise<void>[] = [];
  for (const task of tasks) {
    const free = await slots.acquire();
    const begun = Promise.resolve().then(() => task.begin());
    const done = begun
      .then((carryOn) => carryOn())
      .catch((error: unknown) => task.failed(error))
      .then(ended)
      .finally(free);
    done.catch(() => {});
    running.push(done);
    // A refusal is told before the next task begins, so that --fail-fast can stop it.
    await begun.catch(() => done.catch(() => {}));
  }
  await Promise.all(running);
}
