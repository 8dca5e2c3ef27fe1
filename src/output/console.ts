import { Chalk, type ChalkInstance } from 'chalk';
import type { Clock } from '../support/clock.ts';
import type { Host } from '../support/host.ts';
import { printable } from '../support/text.ts';

const REDRAW_MS = 100;
const MAX_RESUMED_WRITERS = 16;
const ERASE_LINE = '\r\x1b[K';

export type ColorChoice = 'auto' | 'always' | 'never';

export function usesColor(stream: NodeJS.WriteStream, choice: ColorChoice, env: Host['env']): boolean {
  return choice === 'auto' ? isTerminal(stream, env) && !env['NO_COLOR'] : choice === 'always';
}

export const isTerminal = (stream: NodeJS.WriteStream, env: Host['env']): boolean =>
  stream.isTTY && env['TERM'] !== 'dumb';

/**
 * Writes a command's output to stdout and kjob's messages to stderr. On a terminal, a progress line stays below both.
 */
export class Console {
  readonly outColors: ChalkInstance;
  readonly colors: ChalkInstance;
  readonly clock: Clock;
  readonly #host: Host;
  readonly #quiet: boolean;
  readonly #blockedWriters: (() => void)[] = [];
  #isMidLine = false;
  #progress: (() => string) | undefined;
  #isProgressShown = false;
  #cancelRedraw: (() => void) | undefined;

  constructor(host: Host, { quiet, color }: { quiet: boolean; color: ColorChoice }) {
    this.clock = host.clock;
    this.#host = host;
    this.#quiet = quiet;
    this.outColors = new Chalk({ level: usesColor(host.stdout, color, host.env) ? 1 : 0 });
    this.colors = new Chalk({ level: usesColor(host.stderr, color, host.env) ? 1 : 0 });
  }

  /** The width of stdout, where it is a terminal. */
  get columns(): number | undefined {
    return this.#host.stdout.isTTY ? this.#host.stdout.columns : undefined;
  }

  /** Whether the last bytes on stdout ended without a newline. */
  get isMidLine(): boolean {
    return this.#isMidLine;
  }

  /** Returns a promise to wait for if stdout's buffer is full. */
  write(data: Buffer | string): Promise<void> | undefined {
    const { stdout } = this.#host;
    if (data.length === 0) return undefined;
    if (stdout.isTTY) this.#hideProgress();
    this.#isMidLine = typeof data === 'string' ? !data.endsWith('\n') : data.at(-1) !== 0x0a;
    if (stdout.write(data) && this.#blockedWriters.length === 0) return undefined;
    return new Promise((resolve) => this.#blockedWriters.push(resolve) === 1 && this.#resumeWriters());
  }

  print(lines: readonly string[]): void {
    void this.write(lines.map((line) => `${line}\n`).join(''));
  }

  say(text: string, paint: (text: string) => string = String): void {
    if (!this.#quiet) this.sayEvenIfQuiet(text, paint);
  }

  sayEvenIfQuiet(text: string, paint: (text: string) => string = String): void {
    this.#toStderr([`${this.colors.dim('kjob:')} ${paint(printable(text))}`]);
  }

  error(text: string): void {
    this.#toStderr([`${this.colors.dim('kjob:')} ${this.colors.red('error:')} ${printable(text)}`]);
  }

  /** Lines that are already printable, such as a table's. */
  sayLines(lines: readonly string[]): void {
    if (!this.#quiet) this.#toStderr(lines);
  }

  /** Shows a progress line. Call it with no argument to remove the line. */
  showProgress(text?: () => string): void {
    const { stderr, env } = this.#host;
    if (this.#quiet || !isTerminal(stderr, env)) return;
    this.#progress = text;
    if (text) return this.#redrawSoon();
    this.#cancelRedraw?.();
    this.#cancelRedraw = undefined;
    this.#hideProgress();
  }

  /**
   * Resuming a thousand writers at once would put several buffers of each in memory. Resume the newest few, whose
   * buffers are cheap to garbage-collect, and the oldest, so that none starves.
   */
  #resumeWriters(): void {
    const { stdout } = this.#host;
    if (stdout.writableNeedDrain) return void stdout.once('drain', () => this.#resumeWriters());
    for (const resume of [...this.#blockedWriters.splice(0, 1), ...this.#blockedWriters.splice(-MAX_RESUMED_WRITERS)])
      resume();
    if (this.#blockedWriters.length > 0) setImmediate(() => this.#resumeWriters());
  }

  #toStderr(lines: readonly string[]): void {
    const { stdout, stderr } = this.#host;
    this.#hideProgress();
    const startsLine = this.#isMidLine && stdout.isTTY && stderr.isTTY;
    if (startsLine) this.#isMidLine = false;
    stderr.write(`${startsLine ? '\n' : ''}${lines.join('\n')}\n`);
  }

  #hideProgress(): void {
    if (this.#isProgressShown) this.#host.stderr.write(ERASE_LINE);
    this.#isProgressShown = false;
    if (this.#progress) this.#redrawSoon();
  }

  #redrawSoon(): void {
    this.#cancelRedraw ??= this.clock.setTimer(REDRAW_MS, () => {
      const { stdout, stderr } = this.#host;
      this.#cancelRedraw = undefined;
      if (!this.#progress || (this.#isMidLine && stdout.isTTY)) return;
      stderr.write(`${ERASE_LINE}${this.colors.dim(this.#progress().slice(0, (stderr.columns || 80) - 1))}`);
      this.#isProgressShown = true;
    });
  }
}
