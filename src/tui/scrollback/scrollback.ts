import type { JobEvent, LogOrigin } from '../../events/events.ts';
import { forEachLine, type LogLines } from '../../support/log-lines.ts';
import { PLAIN, type Style } from '../text/style.ts';
import { type RawLine, styleAfter } from './line-text.ts';

export type Limits = { lines: number; bytes: number; bytesInLine: number };
export const LIMITS: Limits = { lines: 50_000, bytes: 16 << 20, bytesInLine: 1 << 20 };

export type Line = RawLine & {
  /** `start` and `gap` lines are kjob's words, not the container's. */
  kind: 'log' | 'start' | 'gap';
  origin: LogOrigin;
  /** Where its timestamp begins. */
  start: number;
  /** The last search that did not find it. */
  lacks: string;
};

type Stream = { origin: LogOrigin; style: Style };

const ESCAPE = 0x1b;
const UNSEEN_PODS: Stream = { origin: { pod: '', index: null, container: '', restart: 0 }, style: PLAIN };

/** The latest lines of one Job, as raw bytes. A line keeps its number when older ones are dropped. */
export class Scrollback {
  /** The number of the oldest line kept. */
  first = 0;
  /** Whether several containers can print at once, so that each line needs a label. */
  concurrent = false;
  readonly streams = new Map<string, Stream>();
  readonly #limits: Limits;
  readonly #ring: (Line | undefined)[] = [];
  readonly #unfinished = new Map<Stream, Line>();
  /** The latest try of each container of an index, or of a pod without one. */
  readonly #latestTries = new Map<string, Stream>();
  #previews: Line[] | undefined;
  #next = 0;
  #bytes = 0;

  constructor(limits = LIMITS) {
    this.#limits = limits;
  }

  /** One past the last line. Lines that have no newline yet come after all others. */
  get end(): number {
    return this.#next + this.#unfinished.size;
  }

  at(number: number): Line | undefined {
    if (number >= this.#next) return (this.#previews ??= [...this.#unfinished.values()])[number - this.#next];
    return number < this.first ? undefined : this.#ring[number % this.#limits.lines];
  }

  take(event: JobEvent): void {
    if (!('origin' in event)) return;
    if ('concurrent' in event) this.concurrent ||= event.concurrent;
    const stream = event.origin ? this.#streamOf(event.origin) : UNSEEN_PODS;
    this.#previews = undefined;
    if (event.type === 'log') this.#append(stream, event.lines);
    else if (event.type === 'gap') this.#push(wholeLine('gap', stream, Buffer.from(event.message)));
    else if (event.type === 'logPreview') this.#preview(stream, event.text);
    else this.#start(stream, event.concurrent);
  }

  #streamOf(origin: LogOrigin): Stream {
    const key = `${origin.pod}/${origin.container}/${origin.restart}`;
    const stream = this.streams.get(key) ?? { origin, style: PLAIN };
    this.streams.set(key, stream);
    return stream;
  }

  #start(stream: Stream, concurrent: boolean): void {
    const { index, pod, container } = stream.origin;
    const key = `${index ?? pod}/${container}`;
    const lastTry = this.#latestTries.get(key);
    this.#latestTries.set(key, stream);
    // A pod that was killed in the middle of a line never finishes it.
    for (const [other, line] of this.#unfinished) {
      if (other === stream || (concurrent && other !== lastTry)) continue;
      this.#unfinished.delete(other);
      this.#push(line);
    }
    // A retry has the label of the try before it, so only a heading tells them apart.
    if (!concurrent || lastTry) this.#push(wholeLine('start', stream, Buffer.alloc(0)));
  }

  #preview(stream: Stream, text: Buffer): void {
    // Hundreds of containers can each have one, and they are outside the limit on bytes.
    const tail = Buffer.from(text.subarray(-this.#limits.bytesInLine / 64));
    if (tail.length === 0) this.#unfinished.delete(stream);
    else this.#unfinished.set(stream, wholeLine('log', stream, tail));
  }

  #append(stream: Stream, lines: LogLines): void {
    this.#unfinished.delete(stream);
    const { bytesInLine } = this.#limits;
    // The sender may reuse its buffer, and one short line must not keep a huge one alive.
    const shared = lines.bytes.length <= bytesInLine ? Buffer.from(lines.bytes) : undefined;
    const hasEscapes = lines.bytes.includes(ESCAPE);
    forEachLine(lines, (start, textStart, end) => {
      const { origin, style } = stream;
      const bytes = shared ?? shortened(lines.bytes.subarray(start, end), bytesInLine);
      const line: Line = shared
        ? { kind: 'log', origin, style, bytes, start, textStart, end, lacks: '' }
        : { kind: 'log', origin, style, bytes, start: 0, textStart: textStart - start, end: bytes.length, lacks: '' };
      if (hasEscapes) stream.style = styleAfter(bytes, line.textStart, line.end, style);
      this.#push(line);
    });
  }

  #push(line: Line): void {
    const { lines, bytes } = this.#limits;
    this.#bytes += line.end - line.start;
    while (this.first < this.#next && (this.#next - this.first >= lines || this.#bytes > bytes)) {
      const oldest = this.at(this.first);
      if (oldest) this.#bytes -= oldest.end - oldest.start;
      this.#ring[this.first++ % lines] = undefined;
    }
    this.#ring[this.#next++ % lines] = line;
  }
}

function wholeLine(kind: Line['kind'], { origin, style }: Stream, bytes: Buffer): Line {
  return { kind, origin, style, bytes, start: 0, textStart: 0, end: bytes.length, lacks: '' };
}

/** A copy. The end of a long line is kept too, since that is where a progress bar's last redraw is. */
function shortened(line: Buffer, most: number): Buffer {
  if (line.length <= most) return Buffer.from(line);
  const cut = Buffer.from(` [kjob cut ${line.length - most} bytes here] `);
  return Buffer.concat([line.subarray(0, most / 2), cut, line.subarray(-most / 2)]);
}
