// The part of SPDY/3.1 that Kubernetes uses. It has no flow control, and no header in a reply.
import { constants, deflateRawSync, deflateSync } from 'node:zlib';

const HEADER_BYTES = 8;
/** The first two bytes of a control frame: the control bit, and version 3. */
const CONTROL = 0x8003;
const TYPE = { synStream: 1, rstStream: 3, ping: 6 } as const;
const FIN = 1;
/** The id that a reset or a ping begins with. */
const ID_BYTES = 4;

export type FrameHandler = {
  /** A frame's data comes in the pieces in which it arrives. `isFrameEnd` marks the last. */
  onData(streamId: number, data: Buffer, isFrameEnd: boolean): void;
  onEnd(streamId: number): void;
  onReset(streamId: number): void;
  onPing(id: number): void;
};

/** Opens the first streams of a connection. Their headers are parts of one zlib stream, which needs no dictionary. */
export function synStreamFrames(streams: readonly { id: number; headers: Record<string, string> }[]): Buffer {
  const frames = streams.map(({ id, headers }, index) => {
    const entries = Object.entries(headers);
    const texts = entries.flat().flatMap((text) => [uint32(Buffer.byteLength(text)), Buffer.from(text)]);
    const deflate = index === 0 ? deflateSync : deflateRawSync;
    const block = deflate(Buffer.concat([uint32(entries.length), ...texts]), { finishFlush: constants.Z_SYNC_FLUSH });
    // The six zero bytes say: no parent stream, and the highest priority.
    return controlFrame(TYPE.synStream, Buffer.concat([uint32(id), Buffer.alloc(6), block]));
  });
  return Buffer.concat(frames);
}

export const pingFrame = (id: number): Buffer => controlFrame(TYPE.ping, uint32(id));

export const dataHeader = (streamId: number, length: number): Buffer => uint32(streamId, length);

export const finFrame = (streamId: number): Buffer => uint32(streamId, FIN << 24);

/** Splits a connection's bytes into frames, and keeps no more than a header of them. */
export class FrameReader {
  readonly #handler: FrameHandler;
  readonly #start = Buffer.alloc(HEADER_BYTES + ID_BYTES);
  /** How much of the current frame has come. */
  #offset = 0;

  constructor(handler: FrameHandler) {
    this.#handler = handler;
  }

  write(chunk: Buffer): void {
    for (let position = 0; position < chunk.length;) {
      const isHeader = this.#offset < HEADER_BYTES;
      const count = Math.min(chunk.length - position, (isHeader ? HEADER_BYTES : this.#frameBytes) - this.#offset);
      const piece = chunk.subarray(position, (position += count));
      if (this.#offset < this.#start.length) piece.copy(this.#start, this.#offset);
      this.#offset += count;
      const isFrameEnd = this.#offset >= HEADER_BYTES && this.#offset === this.#frameBytes;
      if (!isHeader && !this.#isControl) this.#handler.onData(this.#start.readUInt32BE(0), piece, isFrameEnd);
      if (isFrameEnd) this.#finishFrame();
    }
  }

  get #frameBytes(): number {
    return HEADER_BYTES + this.#start.readUIntBE(5, 3);
  }

  get #isControl(): boolean {
    return this.#start.readInt8(0) < 0;
  }

  #finishFrame(): void {
    const start = this.#start;
    this.#offset = 0;
    if (!this.#isControl) return start.readUInt8(4) & FIN ? this.#handler.onEnd(start.readUInt32BE(0)) : undefined;
    const [type, id] = [start.readUInt16BE(2), start.readUInt32BE(HEADER_BYTES)];
    if (type === TYPE.rstStream) this.#handler.onReset(id);
    if (type === TYPE.ping) this.#handler.onPing(id);
  }
}

function controlFrame(type: number, payload: Buffer): Buffer {
  return Buffer.concat([uint32(CONTROL * 2 ** 16 + type, payload.length), payload]);
}

function uint32(...values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * values.length);
  values.forEach((value, index) => bytes.writeUInt32BE(value, 4 * index));
  return bytes;
}
