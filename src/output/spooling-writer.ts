import type { Writable } from 'node:stream';
import type { Clock } from '../support/clock.ts';
import { Spool } from './spool.ts';

/** A reader counts as slow if it blocks the writers for over half of this time. A fast one never touches the disk. */
const SAMPLE_MS = 1000;
const MAX_RESUMED_WRITERS = 16;

type Chunk = Buffer | string;
/** An iterable is written in one piece, with nothing between its chunks, and is read only as fast as there is room. */
export type OutputData = Chunk | Iterable<Chunk>;

export const isChunk = (data: OutputData): data is Chunk => typeof data === 'string' || Buffer.isBuffer(data);
export const endsLine = (chunk: Chunk): boolean => chunk.at(-1) === (typeof chunk === 'string' ? '\n' : 0x0a);

/**
 * Writes to a stream in order. What a slow reader has not taken yet goes to a temporary file, because the node rotates
 * a log whether or not kjob keeps up with it. When that file is full or cannot be written, writers are blocked.
 */
export class SpoolingWriter {
  readonly #stream: Writable;
  readonly #clock: Clock;
  readonly #spool: Spool;
  /** Comes after the spool's bytes. */
  readonly #queue: { chunks: Iterator<Chunk>; next?: Chunk }[] = [];
  readonly #blockedWriters: (() => void)[] = [];
  readonly #flushWaiters: { untilBytes: number; resolve: () => void }[] = [];
  /** All that ever went into the spool. */
  #spooledBytes = 0;
  #isReaderSlow = false;
  #isAtLineStart = true;
  #isResumeScheduled = false;
  #drainAwaitedSince: number | undefined;
  /** How long writers were blocked in the current sample, if one is being taken. */
  #blockedMs: number | undefined;

  constructor(stream: Writable, clock: Clock, spool = new Spool()) {
    this.#stream = stream;
    this.#clock = clock;
    this.#spool = spool;
  }

  /** Whether some output has not been passed to the stream yet. */
  get hasBacklog(): boolean {
    return this.#spool.size > 0 || this.#queue.length > 0;
  }

  /** Returns a promise if the writer should wait before it writes more. */
  write(data: OutputData): Promise<void> | undefined {
    if (isChunk(data) && !this.hasBacklog && !this.#isReaderSlow) this.#send(data);
    else this.#queue.push({ chunks: (isChunk(data) ? [data] : data)[Symbol.iterator]() });
    this.#pump();
    if (this.#hasRoom && !this.#isReaderSlow && this.#blockedWriters.length === 0) return undefined;
    if (this.#hasRoom) this.#resumeSoon();
    return new Promise((resolve) => this.#blockedWriters.push(resolve));
  }

  /** Resolves once what was written so far has been passed to the stream. */
  async flush(): Promise<void> {
    if (this.#queue.length > 0) await this.write('');
    if (this.#spool.size > 0)
      await new Promise<void>((resolve) => this.#flushWaiters.push({ untilBytes: this.#spooledBytes, resolve }));
  }

  get isSpooling(): boolean {
    return this.#spool.size > 0;
  }

  /** Drops the backlog, but for the rest of a short line that the stream is in the middle of. */
  dropBacklog(): void {
    if (!this.#isAtLineStart) {
      const next = this.#spool.shift() ?? Buffer.alloc(0);
      this.#stream.write(next.includes('\n') ? next.subarray(0, next.indexOf('\n') + 1) : '\n');
    }
    this.#spool.clear();
    this.#queue.length = 0;
    this.#isReaderSlow = false;
    this.#resumeWriters();
  }

  get #hasRoom(): boolean {
    return this.#queue.length === 0 && (this.#isReaderSlow || !this.#stream.writableNeedDrain);
  }

  #pump(): void {
    const stream = this.#stream;
    for (let bytes; !stream.writableNeedDrain && (bytes = this.#spool.shift());) this.#send(bytes);
    for (let first; (first = this.#queue[0]);) {
      const chunk = (first.next ??= first.chunks.next().value as Chunk | undefined);
      if (chunk === undefined) this.#queue.shift();
      else if (this.#pass(chunk)) first.next = undefined;
      else break;
    }
    while ((this.#flushWaiters[0]?.untilBytes ?? Infinity) <= this.#spooledBytes - this.#spool.size)
      this.#flushWaiters.shift()?.resolve();
    if (stream.writableNeedDrain) this.#awaitDrain();
    else this.#isReaderSlow = false;
  }

  #pass(chunk: Chunk): boolean {
    if (this.#spool.size === 0 && !this.#stream.writableNeedDrain) {
      this.#send(chunk);
      return true;
    }
    if (!this.#isReaderSlow) return false;
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    if (!this.#spool.push(bytes)) return false;
    this.#spooledBytes += bytes.length;
    return true;
  }

  #send(chunk: Chunk): void {
    if (chunk.length === 0) return;
    this.#isAtLineStart = endsLine(chunk);
    this.#stream.write(chunk);
  }

  #awaitDrain(): void {
    if (this.#drainAwaitedSince !== undefined) return;
    const since = (this.#drainAwaitedSince = this.#clock.now());
    if (!this.#isReaderSlow && this.#blockedMs === undefined) this.#beginSample();
    this.#stream.once('drain', () => {
      if (this.#blockedMs !== undefined) this.#blockedMs += this.#clock.now() - since;
      this.#drainAwaitedSince = undefined;
      this.#resumeWriters();
    });
  }

  #beginSample(): void {
    this.#blockedMs = 0;
    this.#clock.setTimer(SAMPLE_MS, () => {
      const now = this.#clock.now();
      const blockedMs = (this.#blockedMs ?? 0) + now - (this.#drainAwaitedSince ?? now);
      this.#blockedMs = undefined;
      if (blockedMs > SAMPLE_MS / 2) this.#isReaderSlow = true;
      else if (this.#drainAwaitedSince !== undefined) this.#beginSample();
      this.#resumeWriters();
    });
  }

  /**
   * Resuming a thousand writers at once would put several buffers of each in memory. Resume the newest few, whose
   * buffers are cheap to garbage-collect, and the oldest, so that none starves.
   */
  #resumeWriters(): void {
    this.#pump();
    if (!this.#hasRoom) return;
    for (const resume of [...this.#blockedWriters.splice(0, 1), ...this.#blockedWriters.splice(-MAX_RESUMED_WRITERS)])
      resume();
    if (this.#blockedWriters.length > 0) this.#resumeSoon();
  }

  #resumeSoon(): void {
    if (this.#isResumeScheduled) return;
    this.#isResumeScheduled = true;
    setImmediate(() => {
      this.#isResumeScheduled = false;
      this.#resumeWriters();
    });
  }
}
