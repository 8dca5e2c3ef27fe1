import type { Host } from '../../support/host.ts';
import type { Size } from '../text/row.ts';
import { readKeys } from './keyboard.ts';
import type { KeyInput } from './keys.ts';
import { openScreen, type Screen } from './screen.tsx';

export type TerminalListeners = { onInputs(inputs: KeyInput[]): void; redraw(): void; onError(error: unknown): void };

/** Owns the screen and the keyboard, and restores the terminal however the process ends. */
export class Terminal {
  readonly #host: Host;
  readonly #listeners: TerminalListeners;
  #acquired: { screen: Screen; cleanups: (() => void)[] } | undefined;
  #releaseCount = 0;
  #closed = false;

  constructor(host: Host, listeners: TerminalListeners) {
    this.#host = host;
    this.#listeners = listeners;
  }

  /** Undefined while the terminal is released. */
  get screen(): Screen | undefined {
    return this.#acquired?.screen;
  }

  get size(): Size {
    // A terminal that was never given a size, as under `docker run -t`, reports 0 by 0.
    return { width: this.#host.stdout.columns || 80, height: this.#host.stdout.rows || 24 };
  }

  acquire(): void {
    if (this.#closed || this.#acquired || this.#releaseCount > 0) return;
    const { stdout } = this.#host;
    // A stopped process misses SIGWINCH, and Node has no public way to ask for the size again.
    (stdout as { _refreshSize?: () => void })._refreshSize?.();
    const screen = openScreen(this.#host, (error) => this.#listeners.onError(error));
    const onResize = (): void => {
      screen.clear();
      this.#listeners.redraw();
    };
    const cleanups = [() => screen.close(), () => void stdout.off('resize', onResize)];
    this.#acquired = { screen, cleanups };
    // Runs before ink's own listener, which would draw the old frame at the new size.
    stdout.prependListener('resize', onResize);
    cleanups.push(this.#host.onExit(() => this.close()));
    cleanups.push(readKeys(this.#host, (inputs) => this.#listeners.onInputs(inputs)));
    this.#listeners.redraw();
  }

  async whileReleased<T>(use: () => Promise<T>): Promise<T> {
    this.#releaseCount++;
    try {
      this.#release();
      return await use();
    } finally {
      this.#releaseCount--;
      this.acquire();
    }
  }

  close(): void {
    this.#closed = true;
    this.#release();
  }

  #release(): void {
    const cleanups = this.#acquired?.cleanups ?? [];
    this.#acquired = undefined;
    for (const cleanup of cleanups.reverse()) cleanup();
  }
}
