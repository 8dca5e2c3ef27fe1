const TICK_MS = 1000;
const PROBE_AFTER_TICKS = 7;
const DEAD_AFTER_TICKS = 16;

export type Link = {
  bytesRead(): number;
  /** Sends something that the other end must answer. */
  probe(): void;
  onSilent(seconds: number): void;
};

/**
 * Notices a link on which nothing arrives even when asked. It counts ticks and not time, so a stopped process, a
 * sleeping laptop or a blocked event loop adds one tick at most. Returns a function that stops it.
 */
export function watchLiveness(link: Link): () => void {
  let seen = link.bytesRead();
  let quietTicks = 0;
  const timer = setInterval(() => {
    const bytes = link.bytesRead();
    quietTicks = bytes === seen ? quietTicks + 1 : 0;
    seen = bytes;
    if (quietTicks === PROBE_AFTER_TICKS) link.probe();
    if (quietTicks === DEAD_AFTER_TICKS) link.onSilent((DEAD_AFTER_TICKS * TICK_MS) / 1000);
  }, TICK_MS).unref();
  return () => clearInterval(timer);
}
