import type { Host } from '../../support/host.ts';
import type { Size } from '../text/row.ts';
import { readKeys } from './keyboard.ts';
import type { Input } from './keys.ts';
import { openScreen, type Screen } from './screen.tsx';

export type Listeners = { onInputs(inputs: Input[]): void; redraw(): void; onError(error: unknown): void };

/** Holds the screen and the keyboard, lends them out, and gives them back however the process ends. */
export class Terminal {
  readonly #host: Host;
  readonly #listeners: Listeners;
  #held: { screen: Screen; undo: (() => void)[] } | undefined;
  #borrowers = 0;
  #closed = false;

  constructor(host: Host, listeners: Listeners) {
    this.#host = host;
    this.#listeners = listeners;
  }

  /** Undefined while the terminal is lent out. */
  get screen(): Screen | undefined {
    return this.#held?.screen;
  }

  get size(): Size {
    // A terminal that was never given a size, as under `docker run -t`, reports 0 by 0.
    return { width: this.#host.stdout.columns || 80, height: this.#host.stdout.rows || 24 };
  }

  take(): void {
    if (this.#closed || this.#held || this.#borrowers > 0) return;
    const { stdout } = this.#host;
    // A stopped process misses SIGWINCH, and Node has no public way to ask for the size again.
    (stdout as { _refreshSize?: () => void })._refreshSize?.();
    const screen = openScreen(this.#host, (error) => this.#listeners.onError(error));
    const onResize = (): void => {
      screen.clear();
      this.#listeners.redraw();
    };
    const undo = [() => screen.close(), () => void stdout.off('resize', onResize)];
    this.#held = { screen, undo };
    // Before ink's own listener, which would draw the old frame in the new window.
    stdout.prependListener('resize', onResize);
    undo.push(this.#host.onExit(() => this.close()));
    undo.push(readKeys(this.#host, (inputs) => this.#listeners.onInputs(inputs)));
    this.#listeners.redraw();
  }

  async lend<T>(use: () => Promise<T>): Promise<T> {
    this.#borrowers++;
    try {
      this.#release();
      return await use();
    } finally {
      this.#borrowers--;
      this.take();
    }
  }

  close(): void {
    this.#closed = true;
    this.#release();
  }

  #release(): void {
    const undo = this.#held?.undo ?? [];
    this.#held = undefined;
    for (const step of undo.reverse()) step();
  }
}
