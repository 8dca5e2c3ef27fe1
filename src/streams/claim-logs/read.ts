import { Writable } from 'node:stream';
import type { ClaimFolder } from '../../objects/claim-log.ts';
import { outputLost } from '../copy/remote-errors.ts';
import type { RemoteShell } from '../copy/remote-shell.ts';
import { parseListing, type ClaimLog, type FileRange } from './listing.ts';
import type { ClaimLogPrinter } from './print.ts';
import { END_LINE, LIST, measureTails, READ } from './scripts.ts';

/** The ranges travel in a URL, which proxies limit to 8 KiB. A path has up to 140 bytes. */
const RANGES_PER_COMMAND = 32;

/** Reads what `--log-to` wrote, through a container whose working directory is the claim's root. */
export class ClaimLogReader {
  readonly #shell: RemoteShell;
  readonly #folder: string;
  readonly #action: string;
  readonly #signal: AbortSignal;

  constructor(shell: RemoteShell, { dir }: ClaimFolder, signal: AbortSignal) {
    this.#shell = shell;
    this.#folder = `./${dir}`;
    this.#action = `read ${shell.side.display(dir)}`;
    this.#signal = signal;
  }

  /** Oldest first. It may include other Jobs whose names begin with `name`. */
  async list(name: string): Promise<ClaimLog[]> {
    return parseListing(await this.#ask(LIST, [name]));
  }

  /** The same logs, each cut to its last lines. */
  async tails(logs: readonly ClaimLog[], lines: number): Promise<ClaimLog[]> {
    const tails: ClaimLog[] = [];
    for (let first = 0; first < logs.length; first += RANGES_PER_COMMAND) {
      const batch = logs.slice(first, first + RANGES_PER_COMMAND);
      const lengths = (await this.#ask(measureTails(lines), argsOf(batch.map(({ range }) => range)))).split('\n');
      for (const [index, log] of batch.entries()) {
        const { path, offset, length } = log.range;
        const tailLength = Number(lengths[index]);
        tails.push({ ...log, range: { path, offset: offset + length - tailLength, length: tailLength } });
      }
    }
    return tails;
  }

  /** After a broken connection it goes on at the next byte. */
  async print(printer: ClaimLogPrinter): Promise<void> {
    const shell = this.#shell;
    let received = 0;
    const write = (chunk: Buffer, _encoding: unknown, done: (error?: Error) => void): void => {
      received += chunk.length;
      printer.push(chunk).then(() => done(), done);
    };
    // With no buffer, each chunk has been printed before the next is read. An error reaches the caller of `write`.
    const stdout = new Writable({ write, highWaterMark: 0 }).on('error', () => {});
    const readNext = async (): Promise<void> => {
      const ranges = printer.unread(RANGES_PER_COMMAND);
      const expected = ranges.reduce((sum, { length }) => sum + length, received);
      shell.check(await shell.run(READ, [this.#folder, ...argsOf(ranges)], { stdout }, this.#signal), this.#action);
      if (received < expected) throw outputLost();
    };
    await printer.push(Buffer.alloc(0));
    while (printer.unread(1).length > 0) await shell.retry(readNext, this.#signal, () => received);
  }

  #ask(script: string, args: string[]): Promise<string> {
    const shell = this.#shell;
    return shell.retry(async () => {
      const chunks: Buffer[] = [];
      const options = { onOutput: (chunk: Buffer) => void chunks.push(chunk) };
      shell.check(await shell.run(script, [this.#folder, ...args], options, this.#signal), this.#action);
      const answer = Buffer.concat(chunks).toString();
      if (!answer.endsWith(END_LINE)) throw outputLost();
      return answer;
    }, this.#signal);
  }
}

const argsOf = (ranges: readonly FileRange[]): string[] =>
  ranges.flatMap(({ path, offset, length }) => [path, String(offset), String(length)]);
