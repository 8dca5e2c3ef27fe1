import type { ClientHttp2Stream } from 'node:http2';
import { Readable } from 'node:stream';

/**
 * The kubelet sends one frame per log line, and a Buffer's overhead is several times a line, so small ones are joined.
 */
const JOIN_EVERY = 16;
const SMALL_CHUNK_BYTES = 1024;
/** Each chunk is copied twice on its way out, and large ones fragment the heap. */
const MAX_CHUNK_BYTES = 64 * 1024;

/**
 * The body of an HTTP/2 response. It intercepts the stream's `push`, because Node's own buffer ends without an error
 * after a reset, holds 64 KiB on top of the flow-control window, and keeps one Buffer per frame.
 */
export class Http2Body extends Readable {
  readonly #stream: ClientHttp2Stream;
  readonly #highWaterMark: number;
  readonly #chunks: Buffer[] = [];
  #bufferedBytes = 0;
  #consecutiveSmall = 0;
  #isReading = false;
  #end: 'complete' | Error | undefined;

  /** Once `highWaterMark` bytes are buffered, the server gets no more flow-control window. */
  constructor(stream: ClientHttp2Stream, highWaterMark: number) {
    super({ highWaterMark: 0 });
    this.#stream = stream;
    this.#highWaterMark = highWaterMark;
    const originalPush = stream.push.bind(stream);
    stream.push = (chunk: Buffer | null) => {
      if (chunk) this.#buffer(chunk);
      // Only END_STREAM ends a stream that is still open.
      else if (!stream.closed && !stream.destroyed) this.#end = 'complete';
      this.#deliver();
      return chunk ? this.#bufferedBytes < highWaterMark : originalPush(null);
    };
  }

  get isComplete(): boolean {
    return this.#end === 'complete';
  }

  /** Fails the body after the buffered data has been read. Does nothing if the body is complete. */
  truncate(cause: Error): void {
    this.#end ??= cause;
    this.#deliver();
  }

  override _read(): void {
    this.#isReading = true;
    this.#deliver();
    if (!this.#stream.destroyed && !this.#end && this.#bufferedBytes < this.#highWaterMark) this.#stream._read(0);
  }

  #buffer(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bufferedBytes += chunk.length;
    this.#consecutiveSmall = chunk.length < SMALL_CHUNK_BYTES ? this.#consecutiveSmall + 1 : 0;
    if (this.#consecutiveSmall < JOIN_EVERY) return;
    this.#chunks.push(Buffer.concat(this.#chunks.splice(-JOIN_EVERY)));
    this.#consecutiveSmall = 0;
  }

  #deliver(): void {
    if (!this.#isReading || (this.#bufferedBytes === 0 && !this.#end)) return;
    this.#isReading = false;
    if (this.#bufferedBytes > 0) {
      let size = 0;
      const taken = this.#chunks.splice(
        0,
        this.#chunks.findIndex(({ length }) => (size += length) >= MAX_CHUNK_BYTES) + 1 || Infinity,
      );
      const bytes = taken.length === 1 ? taken[0] : Buffer.concat(taken);
      this.#bufferedBytes -= size;
      this.#consecutiveSmall = 0;
      this.push(bytes);
    } else if (this.#end instanceof Error) this.destroy(this.#end);
    else this.push(null);
  }
}
