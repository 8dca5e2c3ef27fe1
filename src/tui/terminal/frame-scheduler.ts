// ink lays out every cell of the window for any change, which takes tens of milliseconds. So the delay after a frame is
// a multiple of what the frame cost: at most a quarter of a core under constant changes, and 0.3% when idle.
const AFTER_CHANGE = { factor: 3, minMs: 50, maxMs: 500 };
const WHEN_IDLE = { factor: 300, minMs: 1000, maxMs: 15_000 };

/** Decides when frames are drawn. */
export class FrameScheduler {
  readonly #draw: () => void;
  #timer: NodeJS.Timeout | undefined;
  #nextFrameAt = 0;
  #changed = false;
  #stopped = false;

  constructor(draw: () => void) {
    this.#draw = draw;
  }

  /** For key presses, which must show at once. */
  drawNow(): void {
    if (this.#stopped) return;
    const start = performance.now();
    this.#changed = false;
    this.#draw();
    const end = performance.now();
    const delay = ({ factor, minMs, maxMs }: typeof WHEN_IDLE): number =>
      Math.min(maxMs, Math.max(minMs, (end - start) * factor));
    this.#nextFrameAt = end + delay(AFTER_CHANGE);
    this.#drawIn(delay(WHEN_IDLE));
  }

  /** For changes in the data, which come in bursts and are throttled. */
  drawSoon(): void {
    if (this.#changed) return;
    this.#changed = true;
    this.#drawIn(Math.max(0, this.#nextFrameAt - performance.now()));
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #drawIn(ms: number): void {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(() => this.drawNow(), ms);
  }
}
