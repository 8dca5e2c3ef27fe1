import { Chalk, type ChalkInstance } from 'chalk';
import type { Clock } from '../support/clock.ts';
import type { Host } from '../support/host.ts';
import { printable } from '../support/text.ts';

const REDRAW_MS = 100;
const WRITERS_AT_ONCE = 16;
const ERASE_LINE = '\r\x1b[K';

export type ColorChoice = 'auto' | 'always' | 'never';

export function usesColor(stream: NodeJS.WriteStream, choice: ColorChoice, env: Host['env']): boolean {
  return choice === 'auto' ? isTerminal(stream, env) && !env['NO_COLOR'] : choice === 'always';
}

export const isTerminal = (stream: NodeJS.WriteStream, env: Host['env']): boolean =>
  stream.isTTY && env['TERM'] !== 'dumb';

/** Stdout for what was asked for, stderr for narration, and on a terminal one line of progress below both. */
export class Console {
  readonly outColors: ChalkInstance;
  readonly colors: ChalkInstance;
  readonly clock: Clock;
  readonly #host: Host;
  readonly #quiet: boolean;
  readonly #waiting: (() => void)[] = [];
  #isMidLine = false;
  #progress: (() => string) | undefined;
  #isProgressShown = false;
  #redraw: NodeJS.Timeout | undefined;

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

  /** Returns a promise where the reader is behind. */
  write(data: Buffer | string): Promise<void> | undefined {
    const { stdout } = this.#host;
    if (data.length === 0) return undefined;
    if (stdout.isTTY) this.#hideProgress();
    this.#isMidLine = typeof data === 'string' ? !data.endsWith('\n') : data.at(-1) !== 0x0a;
    if (stdout.write(data) && this.#waiting.length === 0) return undefined;
    return new Promise((resolve) => this.#waiting.push(resolve) === 1 && this.#admitSome());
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

  /** Shows the text below all else, until this is called with nothing. */
  showProgress(text?: () => string): void {
    const { stderr, env } = this.#host;
    if (this.#quiet || !isTerminal(stderr, env)) return;
    this.#progress = text;
    if (text) this.#redrawSoon();
    else this.#hideProgress();
  }

  /**
   * A thousand writers let go at once would each have several buffers in flight. The latest few go on, whose buffers die
   * young, and the earliest, so that none starves.
   */
  #admitSome(): void {
    const { stdout } = this.#host;
    if (stdout.writableNeedDrain) return void stdout.once('drain', () => this.#admitSome());
    for (const admit of [...this.#waiting.splice(0, 1), ...this.#waiting.splice(-WRITERS_AT_ONCE)]) admit();
    if (this.#waiting.length > 0) setImmediate(() => this.#admitSome());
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
    if (this.#redraw) return;
    this.#redraw = setTimeout(() => {
      const { stdout, stderr } = this.#host;
      this.#redraw = undefined;
      if (!this.#progress || (this.#isMidLine && stdout.isTTY)) return;
      stderr.write(`${ERASE_LINE}${this.colors.dim(this.#progress().slice(0, (stderr.columns || 80) - 1))}`);
      this.#isProgressShown = true;
    }, REDRAW_MS).unref();
  }
}
