import { PassThrough, type Readable } from 'node:stream';
import type { Host } from '../../support/host.ts';
import { write } from '../output.ts';
import type { TerminalSize, TerminalSizes } from '../protocol.ts';
import { DetachKeys } from './detach-keys.ts';
import { TerminalModes } from './modes.ts';

/** Keys are read ahead, so that the detach keys work while the connection is down. */
const MAX_TYPED_AHEAD_BYTES = 1024 * 1024;
/** Node's raw mode still turns a line feed into CR LF. Index moves down without returning. */
const INDEX = '\x1bD';

export type LocalTerminalOptions = {
  /** Whether the program gets the keys, Ctrl-C among them. */
  readsKeys: boolean;
  /** If given, Ctrl-P Ctrl-Q calls it. */
  onDetach?: () => void;
  onOutput?: (data: Buffer) => void;
};

/** The user's terminal while a program in a pod draws on it. It is restored however the process ends. */
export class LocalTerminal {
  readonly #host: Host;
  readonly #options: LocalTerminalOptions;
  readonly #keys = new PassThrough({ highWaterMark: MAX_TYPED_AHEAD_BYTES });
  readonly #detachKeys = new DetachKeys();
  readonly #modes = new TerminalModes();
  #cleanups: (() => void)[] | undefined;
  #isClosed = false;

  constructor(host: Host, options: LocalTerminalOptions) {
    this.#host = host;
    this.#options = options;
  }

  /** What is typed while the terminal is acquired. */
  get keys(): Readable {
    return this.#keys;
  }

  get size(): TerminalSize {
    const { stdout, stderr } = this.#host;
    const screen = stdout.isTTY ? stdout : stderr;
    return { columns: screen.columns || 80, rows: screen.rows || 24 };
  }

  readonly sizes: TerminalSizes = (listener) => {
    const { stdout, stderr } = this.#host;
    const screen = stdout.isTTY ? stdout : stderr;
    const onResize = (): void => listener(this.size);
    screen.on('resize', onResize);
    onResize();
    return () => void screen.off('resize', onResize);
  };

  acquire(): void {
    if (this.#cleanups || this.#isClosed) return;
    const host = this.#host;
    this.#cleanups = [host.onExit(() => this.close())];
    if (!this.#options.readsKeys) return;
    this.#cleanups.push(
      this.#readKeys(),
      host.onStopRequest(() => void this.whileReleased(() => host.stopUntilContinued())),
    );
  }

  write(data: Buffer, signal: AbortSignal): Promise<void> | undefined {
    const { stdout } = this.#host;
    this.#options.onOutput?.(data);
    if (!stdout.isTTY) return write(stdout, data, signal);
    const text = data.toString('latin1');
    this.#modes.observe(text);
    return write(stdout, Buffer.from(text.replace(/(?<!\r)\n/g, INDEX), 'latin1'), signal);
  }

  /** For a credential plugin that prompts, or a stop of the process. */
  async whileReleased<T>(use: () => Promise<T>): Promise<T> {
    if (!this.#cleanups) return use();
    this.release();
    return use().finally(() => this.acquire());
  }

  close(): void {
    this.#isClosed = true;
    const undo = this.#modes.takeUndo();
    if (undo) this.#host.stdout.write(undo);
    this.release();
  }

  release(): void {
    const cleanups = this.#cleanups ?? [];
    this.#cleanups = undefined;
    for (const cleanup of cleanups) cleanup();
  }

  #readKeys(): () => void {
    const { stdin } = this.#host;
    const { onDetach } = this.#options;
    const onData = (typed: Buffer): void => {
      const { keys, detaches } = onDetach ? this.#detachKeys.read(typed) : { keys: typed, detaches: false };
      if (!this.#keys.write(keys)) stdin.pause();
      if (detaches) onDetach?.();
    };
    const resume = (): void => void stdin.resume();
    // After a hangup every read and mode change fails. SIGHUP follows, and there is no terminal left to report to.
    const ignore = (): void => {};
    this.#keys.on('drain', resume);
    stdin.on('error', ignore).on('data', onData).resume();
    if (stdin.isTTY) stdin.setRawMode(true);
    return () => {
      if (stdin.isTTY) stdin.setRawMode(false);
      stdin.off('data', onData).pause().off('error', ignore);
      this.#keys.off('drain', resume);
    };
  }
}
