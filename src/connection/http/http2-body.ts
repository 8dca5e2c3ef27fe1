import type { ClientHttp2Stream } from 'node:http2';
import { Readable } from 'node:stream';

/** A buffer weighs several times a log line, and a kubelet sends one frame a line. */
const JOIN_EVERY = 16;
const SMALL_CHUNK = 1024;
/** Each chunk is copied twice on its way out, and large ones fragment the heap. */
const LARGEST_CHUNK = 64 * 1024;

/**
 * The body of an HTTP/2 reply, in place of the stream's own buffer. That one ends cleanly after a reset, holds 64 KiB
 * on top of the window, and keeps every frame apart.
 */
export class Http2Body extends Readable {
  readonly #stream: ClientHttp2Stream;
  readonly #mark: number;
  readonly #held: Buffer[] = [];
  #heldBytes = 0;
  #smallInARow = 0;
  #isWanted = false;
  #ending: 'whole' | Error | undefined;

  /** Once `mark` bytes wait here, the server gets no more window. */
  constructor(stream: ClientHttp2Stream, mark: number) {
    super({ highWaterMark: 0 });
    this.#stream = stream;
    this.#mark = mark;
    const end = stream.push.bind(stream);
    stream.push = (chunk: Buffer | null) => {
      if (chunk) this.#hold(chunk);
      // Only END_STREAM ends a stream that is still open.
      else if (!stream.closed && !stream.destroyed) this.#ending = 'whole';
      this.#deliver();
      return chunk ? this.#heldBytes < mark : end(null);
    };
  }

  get isWhole(): boolean {
    return this.#ending === 'whole';
  }

  /** Takes effect after what has arrived, and not at all if that is everything. */
  cutShort(cause: Error): void {
    this.#ending ??= cause;
    this.#deliver();
  }

  override _read(): void {
    this.#isWanted = true;
    this.#deliver();
    if (!this.#stream.destroyed && !this.#ending && this.#heldBytes < this.#mark) this.#stream._read(0);
  }

  #hold(chunk: Buffer): void {
    this.#held.push(chunk);
    this.#heldBytes += chunk.length;
    this.#smallInARow = chunk.length < SMALL_CHUNK ? this.#smallInARow + 1 : 0;
    if (this.#smallInARow < JOIN_EVERY) return;
    this.#held.push(Buffer.concat(this.#held.splice(-JOIN_EVERY)));
    this.#smallInARow = 0;
  }

  #deliver(): void {
    if (!this.#isWanted || (this.#heldBytes === 0 && !this.#ending)) return;
    this.#isWanted = false;
    if (this.#heldBytes > 0) {
      let size = 0;
      const taken = this.#held.splice(
        0,
        this.#held.findIndex(({ length }) => (size += length) >= LARGEST_CHUNK) + 1 || Infinity,
      );
      const bytes = taken.length === 1 ? taken[0] : Buffer.concat(taken);
      this.#heldBytes -= size;
      this.#smallInARow = 0;
      this.push(bytes);
    } else if (this.#ending instanceof Error) this.destroy(this.#ending);
    else this.push(null);
  }
}
