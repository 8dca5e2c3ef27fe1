import type { JobEvent, LogOrigin } from '../../events/events.ts';
import { forEachLine, type LogLines } from '../../support/log-lines.ts';
import { PLAIN, type Style } from '../theme.ts';
import { type RawLine, styleAfter } from './line-text.ts';

export type ScrollbackLimits = { lines: number; bytes: number; bytesPerLine: number };
export const LIMITS: ScrollbackLimits = { lines: 50_000, bytes: 16 << 20, bytesPerLine: 1 << 20 };

export type ScrollbackLine = RawLine & {
  /** `start` and `gap` lines come from kjob, not from the container. */
  kind: 'log' | 'start' | 'gap';
  origin: LogOrigin;
  /** Where its timestamp begins. */
  start: number;
  /** The last query that did not match this line; a cache for `lineMatches`. */
  missedQuery: string;
};

type ScrollbackStream = { origin: LogOrigin; style: Style };

const ESCAPE = 0x1b;
const UNSEEN_PODS: ScrollbackStream = { origin: { pod: '', index: null, container: '', restart: 0 }, style: PLAIN };

/** The latest lines of one Job, as raw bytes. A line keeps its number when older ones are dropped. */
export class Scrollback {
  /** The number of the oldest line kept. */
  first = 0;
  /** Whether several containers can print at once, so that each line needs a label. */
  concurrent = false;
  readonly streams = new Map<string, ScrollbackStream>();
  readonly #limits: ScrollbackLimits;
  readonly #ring: (ScrollbackLine | undefined)[] = [];
  readonly #unfinished = new Map<ScrollbackStream, ScrollbackLine>();
  /** The latest attempt of each container, by completion index or else by pod. */
  readonly #latestAttempts = new Map<string, ScrollbackStream>();
  #previews: ScrollbackLine[] | undefined;
  #next = 0;
  #bytes = 0;

  constructor(limits = LIMITS) {
    this.#limits = limits;
  }

  /** One past the last line. Lines that have no newline yet come after all others. */
  get end(): number {
    return this.#next + this.#unfinished.size;
  }

  at(number: number): ScrollbackLine | undefined {
    if (number >= this.#next) return (this.#previews ??= [...this.#unfinished.values()])[number - this.#next];
    return number < this.first ? undefined : this.#ring[number % this.#limits.lines];
  }

  apply(event: JobEvent): void {
    if (!('origin' in event)) return;
    if ('concurrent' in event) this.concurrent ||= event.concurrent;
    const stream = event.origin ? this.#streamOf(event.origin) : UNSEEN_PODS;
    this.#previews = undefined;
    if (event.type === 'log') this.#append(stream, withRestCut(event.lines, this.#limits.bytesPerLine));
    else if (event.type === 'gap') this.#push(lineOf('gap', stream, Buffer.from(event.message)));
    else if (event.type === 'logPreview') this.#preview(stream, event.text);
    else this.#start(stream, event.concurrent);
  }

  #streamOf(origin: LogOrigin): ScrollbackStream {
    const key = `${origin.pod}/${origin.container}/${origin.restart}`;
    const stream = this.streams.get(key) ?? { origin, style: PLAIN };
    this.streams.set(key, stream);
    return stream;
  }

  #start(stream: ScrollbackStream, concurrent: boolean): void {
    const { index, pod, container } = stream.origin;
    const key = `${index ?? pod}/${container}`;
    const previousAttempt = this.#latestAttempts.get(key);
    this.#latestAttempts.set(key, stream);
    // A pod that was killed in the middle of a line never finishes it.
    for (const [other, line] of this.#unfinished) {
      if (other === stream || (concurrent && other !== previousAttempt)) continue;
      this.#unfinished.delete(other);
      this.#push(line);
    }
    // A retry has the same label as the attempt before it, so it needs a heading.
    if (!concurrent || previousAttempt) this.#push(lineOf('start', stream, Buffer.alloc(0)));
  }

  #preview(stream: ScrollbackStream, text: Buffer): void {
    // Hundreds of containers can each have an unfinished line, and those do not count towards the byte limit.
    const tail = Buffer.from(text.subarray(-this.#limits.bytesPerLine / 64));
    if (tail.length === 0) this.#unfinished.delete(stream);
    else this.#unfinished.set(stream, lineOf('log', stream, tail));
  }

  #append(stream: ScrollbackStream, lines: LogLines): void {
    this.#unfinished.delete(stream);
    const { bytesPerLine } = this.#limits;
    // The sender may reuse its buffer, and one short line must not keep a huge one alive.
    const shared = lines.bytes.length <= bytesPerLine ? Buffer.from(lines.bytes) : undefined;
    const hasEscapes = lines.bytes.includes(ESCAPE);
    forEachLine(lines, (start, textStart, end) => {
      const { origin, style } = stream;
      const bytes = shared ?? truncateMiddle(lines.bytes.subarray(start, end), bytesPerLine);
      const line: ScrollbackLine = shared
        ? { kind: 'log', origin, style, bytes, start, textStart, end, missedQuery: '' }
        : { ...lineOf('log', stream, bytes), textStart: textStart - start };
      if (hasEscapes) stream.style = styleAfter(bytes, line.textStart, line.end, style);
      this.#push(line);
    });
  }

  #push(line: ScrollbackLine): void {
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

function lineOf(kind: ScrollbackLine['kind'], { origin, style }: ScrollbackStream, bytes: Buffer): ScrollbackLine {
  return { kind, origin, style, bytes, start: 0, textStart: 0, end: bytes.length, missedQuery: '' };
}

/** Returns a copy. The end of a long line is kept too, because a progress bar's last redraw is there. */
function truncateMiddle(line: Buffer, maxBytes: number): Buffer {
  if (line.length <= maxBytes) return Buffer.from(line);
  return Buffer.concat([line.subarray(0, maxBytes / 2), cutMark(line.length - maxBytes), line.subarray(-maxBytes / 2)]);
}

/** The same for a line whose rest is in a file. It leaves room for the mark, so that the line is not cut twice. */
function withRestCut(lines: LogLines, maxBytes: number): LogLines {
  const { bytes, stamped, rest } = lines;
  if (!rest) return lines;
  const cutBytes = Math.max(0, rest.length - Math.max(maxBytes / 2, maxBytes - bytes.length - 100));
  return {
    bytes: Buffer.concat([bytes, ...(cutBytes > 0 ? [cutMark(cutBytes)] : []), ...rest.chunks(cutBytes)]),
    stamped,
  };
}

const cutMark = (bytes: number): Buffer => Buffer.from(` [kjob cut ${bytes} bytes here] `);
