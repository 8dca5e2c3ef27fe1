import { EventEmitter, once } from 'node:events';
import type { Clock } from '../../../src/support/clock.ts';

/** containerd stores a long line in records of this size. */
const RECORD_BYTES = 16_384;

/** Records, each with its timestamp. Only the last can be part of a line. `newest` is its time, in milliseconds. */
type Block = { bytes: Buffer; newest: number };

export type LogQuery = { follow: boolean; timestamps: boolean; since: number; tailLines: number; limitBytes?: number };

/**
 * The log of one instance of a container, served as `ReadLogs` in k8s.io/cri-client serves it:
 * - A read sees only the file that is current when it begins.
 * - `sinceTime` and `tailLines` count records, not lines, and a record has a timestamp only after a newline or at the
 *   start of the read.
 * - A follow watches for rotations from the first time that it reaches the end of its file. For each one it opens the
 *   newest file from its start, but only while the container runs.
 */
export class ContainerLog {
  hasEnded = false;
  wasOpened = false;
  /** As some virtual kubelets do. */
  ignoresTimestamps = false;
  /** The speed of every read but those of a few bytes, on the server's clock. */
  bytesPerSecond = Infinity;
  #file: Block[] = [];
  #rotations = 0;
  #isRemoved = false;
  #changes = new EventEmitter().setMaxListeners(0);
  #clock: Clock;
  #printed = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Adds lines, stamped with the present time. */
  print(...lines: string[]): this {
    if (lines.some((line) => line.length > RECORD_BYTES)) return this.write(Buffer.from(`${lines.join('\n')}\n`));
    return this.append(Buffer.from(lines.map((line) => `${this.#timestamp()} ${line}\n`).join('')));
  }

  /** Adds any bytes. What has no newline is stored at once, as if a record had filled up or the file were closed. */
  write(data: Buffer | string): this {
    const bytes = Buffer.from(data);
    for (let start = 0, end; start < bytes.length; start = end) {
      const record = bytes.subarray(start, start + RECORD_BYTES + 1);
      end = start + (record.indexOf('\n') + 1 || Math.min(record.length, RECORD_BYTES));
      this.append(Buffer.concat([Buffer.from(`${this.#timestamp()} `), bytes.subarray(start, end)]));
    }
    return this;
  }

  /** Adds whole lines that carry their timestamps already, the newest last. */
  append(bytes: Buffer): this {
    const lastLine = bytes.lastIndexOf('\n', -2) + 1;
    this.#file.push({ bytes, newest: timeOf(bytes.toString('latin1', lastLine, lastLine + 40)) });
    this.#changes.emit('change');
    return this;
  }

  rotate(): this {
    this.#file = [];
    this.#rotations++;
    this.#changes.emit('change');
    return this;
  }

  /** Ends the streams that follow it, as the container's exit does. */
  end(): void {
    this.hasEnded = true;
    this.#changes.emit('change');
  }

  /** The same, where the container is removed before a follow has seen that it ended. */
  endByRemoval(): void {
    this.#isRemoved = true;
    this.end();
  }

  async *read(query: LogQuery, signal: AbortSignal): AsyncGenerator<Buffer> {
    this.wasOpened = true;
    let left = query.limitBytes ?? Infinity;
    const render = renderer(query.since, query.timestamps && !this.ignoresTimestamps);
    for await (const block of this.#blocks(query, signal)) {
      const bytes = render(block).subarray(0, left);
      if (bytes.length > 0) yield bytes;
      if ((left -= bytes.length) === 0) return;
      if (left === Infinity && this.bytesPerSecond < Infinity && bytes.length > 0)
        await this.#clock.sleep((bytes.length / this.bytesPerSecond) * 1000, signal);
    }
    if (query.follow && this.#isRemoved) yield Buffer.from('rpc error: code = NotFound desc = container not found');
  }

  async *#blocks({ follow, tailLines }: LogQuery, signal: AbortSignal): AsyncGenerator<Block> {
    let file = this.#file;
    let next = 0;
    let rotationsSeen: number | undefined;
    if (tailLines >= 0) {
      next = file.length;
      const records = file.flatMap(recordsOf);
      yield* records.slice(Math.max(0, records.length - tailLines));
    }
    for (;;) {
      for (let block; (block = file[next]); next++) yield block;
      if (this.hasEnded || !follow) return;
      rotationsSeen ??= this.#rotations;
      if (rotationsSeen === this.#rotations) await once(this.#changes, 'change', { signal });
      if (rotationsSeen < this.#rotations && next === file.length)
        [file, next, rotationsSeen] = [this.#file, 0, rotationsSeen + 1];
    }
  }

  #timestamp(): string {
    const now = new Date(this.#clock.now()).toISOString();
    return `${now.slice(0, -1)}${String(this.#printed++ % 1e6).padStart(6, '0')}Z`;
  }
}

export const timeOf = (line: string): number => Date.parse(line.slice(0, line.indexOf(' ')));

const recordsOf = ({ bytes }: Block): Block[] =>
  bytes
    .toString('latin1')
    .split(/(?<=\n)/)
    .map((record) => ({ bytes: Buffer.from(record, 'latin1'), newest: timeOf(record) }));

function renderer(since: number, timestamps: boolean): (block: Block) => Buffer {
  let isAfterNewline = true;
  return (block) => {
    const continuesLine = !isAfterNewline;
    isAfterNewline = block.bytes.at(-1) === 0x0a;
    if (block.newest < since) return Buffer.alloc(0);
    if (timestamps && !continuesLine && timeOf(block.bytes.toString('latin1', 0, 40)) >= since) return block.bytes;
    return Buffer.concat(
      recordsOf(block).flatMap(({ bytes, newest }, index) => {
        if (newest < since) return [];
        return timestamps && !(index === 0 && continuesLine) ? bytes : bytes.subarray(bytes.indexOf(' ') + 1);
      }),
    );
  };
}
