import { fstatSync } from 'node:fs';
import { Chalk, type ChalkInstance } from 'chalk';
import { onAbort, untilAborted } from '../support/abort.ts';
import type { Clock } from '../support/clock.ts';
import { EXIT } from '../support/exit-codes.ts';
import type { Host, Interruption } from '../support/host.ts';
import { printable } from '../support/text.ts';
import { endsLine, isChunk, SpoolingWriter, type OutputData } from './spooling-writer.ts';

const REDRAW_MS = 100;
/** After Ctrl-C, the rest of a long line gets this long to be written. */
const INTERRUPTED_FLUSH_MS = 2000;
const ERASE_LINE = '\r\x1b[K';
const SUGGESTED_COMMAND = /\bkubectl [a-z].*? -n [a-z0-9-]+/g;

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
  readonly #stdout: SpoolingWriter;
  #hasDroppedOutput = false;
  #isWatchingSignal = false;
  readonly #clusterArgs: string;
  #isMidLine = false;
  #progress: (() => string) | undefined;
  #isProgressShown = false;
  #cancelRedraw: (() => void) | undefined;

  /** `clusterArgs`: the flags that chose the cluster, quoted for a shell, each after a space. */
  constructor(host: Host, { quiet, color }: { quiet: boolean; color: ColorChoice }, clusterArgs = '') {
    this.#clusterArgs = clusterArgs;
    this.clock = host.clock;
    this.#host = host;
    this.#quiet = quiet;
    this.#stdout = new SpoolingWriter(host.stdout, host.clock);
    this.outColors = new Chalk({ level: usesColor(host.stdout, color, host.env) ? 1 : 0 });
    this.colors = new Chalk({ level: usesColor(host.stderr, color, host.env) ? 1 : 0 });
  }

  /** The width of stdout, where it is a terminal. */
  get columns(): number | undefined {
    return this.#host.stdout.isTTY ? this.#host.stdout.columns : undefined;
  }

  /** The same for stderr. */
  get stderrColumns(): number | undefined {
    return this.#host.stderr.isTTY ? this.#host.stderr.columns : undefined;
  }

  /** Whether the last bytes on stdout ended without a newline. */
  get isMidLine(): boolean {
    return this.#isMidLine;
  }

  /** Whether an interrupt has cut the output short. More log lines would then come after a gap. */
  get hasDroppedOutput(): boolean {
    return this.#hasDroppedOutput;
  }

  /** Returns a promise to wait for if there is no room for more. `endsLine` says how an iterable ends. */
  write(data: OutputData, options?: { endsLine: boolean }): Promise<void> | undefined {
    if (isChunk(data) && data.length === 0) return undefined;
    if (this.#host.stdout.isTTY) this.#hideProgress();
    this.#isMidLine = !(isChunk(data) ? endsLine(data) : (options?.endsLine ?? true));
    const written = this.#stdout.write(data);
    if (this.#stdout.hasBacklog) this.#dropSpoolOnInterrupt();
    return written;
  }

  /** For output that went to stdout directly, so that the next message starts on a line of its own. */
  noteWritten(data: Buffer): void {
    if (data.length > 0) this.#isMidLine = !endsLine(data);
  }

  /** Resolves once no more than stdout's own buffer is left to write. */
  flush(): Promise<void> {
    return this.#stdout.flush();
  }

  /** The same before the exit, which a slow reader does not hold up after an interrupt. */
  async close(): Promise<void> {
    if (!this.#stdout.hasBacklog) return;
    await untilAborted(this.flush(), this.#host.signal).catch(async () => {
      if (!this.#hasReaderLeft) await this.clock.waitAtMost(INTERRUPTED_FLUSH_MS, this.flush());
      if (this.#stdout.hasBacklog) this.#dropBacklog();
    });
  }

  print(lines: readonly string[]): void {
    void this.write(lines.map((line) => `${line}\n`).join(''));
  }

  say(text: string, paint: (text: string) => string = String): void {
    if (!this.#quiet) this.sayEvenIfQuiet(text, paint);
  }

  sayEvenIfQuiet(text: string, paint: (text: string) => string = String): void {
    this.#toStderr([`${this.colors.dim('kjob:')} ${paint(printable(this.withClusterArgs(text)))}`]);
  }

  error(text: string): void {
    this.#toStderr([
      `${this.colors.dim('kjob:')} ${this.colors.red('error:')} ${printable(this.withClusterArgs(text))}`,
    ]);
  }

  /** Makes the commands that a message suggests reach this cluster. The code that wrote it knows only the namespace. */
  withClusterArgs(text: string): string {
    const args = this.#clusterArgs;
    if (!args) return text;
    return text.replace(SUGGESTED_COMMAND, (command, offset: number) =>
      text.startsWith(args, offset + command.length) ? command : command + args,
    );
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

  get #hasReaderLeft(): boolean {
    return (this.#host.signal.reason as Interruption | undefined)?.exitCode === EXIT.brokenPipe;
  }

  /** The spool could take the reader hours, and the last events must not wait behind it. */
  #dropSpoolOnInterrupt(): void {
    if (this.#isWatchingSignal) return;
    this.#isWatchingSignal = true;
    onAbort(this.#host.signal, () => this.#stdout.isSpooling && this.#dropBacklog());
  }

  #dropBacklog(): void {
    this.#stdout.dropBacklog();
    this.#hasDroppedOutput = true;
    this.#isMidLine = false;
    if (!this.#hasReaderLeft)
      this.sayEvenIfQuiet('the end of the output is missing: its reader was still behind', this.colors.yellow);
  }

  #toStderr(lines: readonly string[]): void {
    const { stdout, stderr } = this.#host;
    this.#hideProgress();
    const startsLine = this.#isMidLine && stdout.isTTY && stderr.isTTY;
    if (startsLine) this.#isMidLine = false;
    const text = `${startsLine ? '\n' : ''}${lines.join('\n')}\n`;
    // With 2>&1, a message must not overtake the backlog and land in the middle of a line.
    if (this.#stdout.hasBacklog && isSameFile(stdout, stderr)) void this.#stdout.write(text);
    else stderr.write(text);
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

/** Windows gives pipes no inode number. */
function isSameFile(...streams: (NodeJS.WriteStream & { fd?: number })[]): boolean {
  const [one, other] = streams.map(({ fd }) => (fd === undefined ? undefined : fstatSync(fd)));
  return Boolean(one?.ino) && one?.ino === other?.ino && one?.dev === other?.dev;
}
