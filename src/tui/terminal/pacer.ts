// ink lays out every cell of the window for any change, which takes tens of milliseconds. So the pause after a frame
// is a multiple of what the frame cost: a flood of data gets a quarter of a core, and the clock a third of a percent.
const AFTER_CHANGE = { times: 3, least: 50, most: 500 };
const AFTER_QUIET = { times: 300, least: 1000, most: 15_000 };

/** Decides when frames are drawn. */
export class Pacer {
  readonly #draw: () => void;
  #timer: NodeJS.Timeout | undefined;
  #restUntil = 0;
  #changed = false;
  #stopped = false;

  constructor(draw: () => void) {
    this.#draw = draw;
  }

  /** For a key. */
  now(): void {
    if (this.#stopped) return;
    const start = performance.now();
    this.#changed = false;
    this.#draw();
    const end = performance.now();
    const pause = ({ times, least, most }: typeof AFTER_QUIET): number =>
      Math.min(most, Math.max(least, (end - start) * times));
    this.#restUntil = end + pause(AFTER_CHANGE);
    this.#drawIn(pause(AFTER_QUIET));
  }

  /** For data, which comes in bursts. */
  soon(): void {
    if (this.#changed) return;
    this.#changed = true;
    this.#drawIn(Math.max(0, this.#restUntil - performance.now()));
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #drawIn(ms: number): void {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(() => this.now(), ms);
  }
}
