import type { Clock } from '../support/clock.ts';

/** Timers stand still while a laptop sleeps, so the wall clock is checked this often. */
const CHECK_MS = 5000;

/** Calls `onPassed` once the wall clock reaches the deadline, which may be Infinity. Returns a function that cancels. */
export function setDeadline(clock: Clock, deadline: number, onPassed: () => void): () => void {
  let cancel = (): void => {};
  const check = (): void => {
    const leftMs = deadline - clock.now();
    if (leftMs > 0) cancel = clock.setTimer(Math.min(CHECK_MS, leftMs), check);
    else onPassed();
  };
  if (Number.isFinite(deadline)) check();
  return () => cancel();
}
