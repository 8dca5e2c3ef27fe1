import type { ChalkInstance } from 'chalk';
import type { LogOrigin } from '../events/events.ts';
import { forEachLine, withoutStamps, type LineRest, type LogLines } from '../support/log-lines.ts';
import { printable } from '../support/text.ts';

const POD_COLORS = [
  'cyan',
  'green',
  'magenta',
  'yellow',
  'blue',
  'cyanBright',
  'greenBright',
  'magentaBright',
] as const;

/** Builds `[pod/container]` prefixes. Each pod keeps one colour, and consecutive pods get different ones. */
export class Prefixes {
  readonly #colors: ChalkInstance;
  readonly #colorIndexes = new Map<string, number>();

  constructor(colors: ChalkInstance) {
    this.#colors = colors;
  }

  of({ pod, container }: LogOrigin): Buffer {
    const colorIndex = this.#colorIndexes.get(pod) ?? this.#colorIndexes.size;
    if (this.#colors.level > 0) this.#colorIndexes.set(pod, colorIndex);
    const paint = this.#colors[POD_COLORS[colorIndex % POD_COLORS.length] ?? 'cyan'];
    return Buffer.from(`${paint(printable(`[${pod}/${container}]`))} `);
  }
}

/** The bytes for stdout, in one piece, since a write for each line is five times slower. */
export function logText(lines: LogLines, prefix: Buffer | undefined, timestamps: boolean): Buffer {
  if (!prefix) return timestamps ? lines.bytes : withoutStamps(lines);
  const bounds: number[] = [];
  forEachLine(lines, (start, textStart, end) => bounds.push(timestamps ? start : textStart, end));
  // The source is copied to the end of the same buffer, so that copyWithin can move each line without allocating.
  const source = (bounds.length / 2) * prefix.length;
  const text = Buffer.allocUnsafe(source + lines.bytes.length);
  text.set(lines.bytes, source);
  let length = 0;
  for (let i = 0; i < bounds.length; i += 2) {
    const [from, to] = [bounds[i] ?? 0, bounds[i + 1] ?? 0];
    text.set(prefix, length);
    text.copyWithin(length + prefix.length, source + from, source + to);
    length += prefix.length + to - from;
  }
  return text.subarray(0, length);
}

export function* withRest(text: Buffer, rest: LineRest): Generator<Buffer> {
  yield text;
  yield* rest.chunks();
}
