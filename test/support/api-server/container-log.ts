import { EventEmitter, once } from 'node:events';
import type { Clock } from '../../../src/support/clock.ts';

/** Whole lines, each with its timestamp. `newest` is the time of the newest, in milliseconds. */
type Block = { bytes: Buffer; newest: number };

export type LogQuery = { follow: boolean; timestamps: boolean; since: number; tailLines: number };

/** The log of one run of a container, served as the kubelet serves it. */
export class ContainerLog {
  hasEnded = false;
  wasOpened = false;
  #blocks: Block[] = [];
  #changes = new EventEmitter().setMaxListeners(0);
  #clock: Clock;
  #printed = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Adds lines, stamped with the present time. */
  print(...lines: string[]): this {
    const stamp = (): string => `${now.slice(0, -1)}${String(this.#printed++ % 1e6).padStart(6, '0')}Z`;
    const now = new Date(this.#clock.now()).toISOString();
    return this.append(Buffer.from(lines.map((line) => `${stamp()} ${line}\n`).join('')));
  }

  /** Adds whole lines that carry their timestamps already, the newest last. */
  append(bytes: Buffer): this {
    const lastLine = bytes.lastIndexOf('\n', -2) + 1;
    this.#blocks.push({ bytes, newest: timeOf(bytes.toString('latin1', lastLine, lastLine + 40)) });
    this.#changes.emit('change');
    return this;
  }

  /** Ends the streams that follow it, as the container's exit does. */
  end(): void {
    this.hasEnded = true;
    this.#changes.emit('change');
  }

  async *read(query: LogQuery, signal: AbortSignal): AsyncGenerator<Buffer> {
    this.wasOpened = true;
    let next = 0;
    if (query.tailLines >= 0) {
      next = this.#blocks.length;
      const lines = splitLines(Buffer.concat(this.#blocks.map(({ bytes }) => bytes)));
      yield render(lines.slice(Math.max(0, lines.length - query.tailLines)), query);
    }
    for (;;) {
      for (let block; (block = this.#blocks[next]); next++) {
        if (query.timestamps && !query.since) yield block.bytes;
        else if (block.newest >= query.since) yield render(splitLines(block.bytes), query);
      }
      if (this.hasEnded || !query.follow) return;
      await once(this.#changes, 'change', { signal });
    }
  }
}

export const timeOf = (line: string): number => Date.parse(line.slice(0, line.indexOf(' ')));

const splitLines = (bytes: Buffer): string[] => bytes.toString('latin1').split('\n').slice(0, -1);

function render(lines: string[], { since, timestamps }: LogQuery): Buffer {
  const recent = since ? lines.filter((line) => timeOf(line) >= since) : lines;
  return Buffer.from(
    recent.map((line) => `${timestamps ? line : line.slice(line.indexOf(' ') + 1)}\n`).join(''),
    'latin1',
  );
}
