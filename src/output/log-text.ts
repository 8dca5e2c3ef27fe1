import type { ChalkInstance } from 'chalk';
import type { LogOrigin } from '../events/events.ts';
import { forEachLine, withoutStamps, type LogLines } from '../support/log-lines.ts';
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

/** Gives each pod one colour, and its neighbours others. */
export class Prefixes {
  readonly #colors: ChalkInstance;
  readonly #places = new Map<string, number>();

  constructor(colors: ChalkInstance) {
    this.#colors = colors;
  }

  of({ pod, container }: LogOrigin): Buffer {
    const place = this.#places.get(pod) ?? this.#places.size;
    if (this.#colors.level > 0) this.#places.set(pod, place);
    const paint = this.#colors[POD_COLORS[place % POD_COLORS.length] ?? 'cyan'];
    return Buffer.from(`${paint(printable(`[${pod}/${container}]`))} `);
  }
}

/** The bytes for stdout, in one piece, since a write for each line is five times slower. */
export function logText(lines: LogLines, prefix: Buffer | undefined, timestamps: boolean): Buffer {
  if (!prefix) return timestamps ? lines.bytes : withoutStamps(lines);
  const bounds: number[] = [];
  forEachLine(lines, (start, textStart, end) => bounds.push(timestamps ? start : textStart, end));
  // With the source at the end of the same buffer, each line moves by copyWithin, which makes no garbage.
  const source = (bounds.length / 2) * prefix.length;
  const text = Buffer.allocUnsafe(source + lines.bytes.length);
  text.set(lines.bytes, source);
  let length = 0;
  for (let place = 0; place < bounds.length; place += 2) {
    const [from, to] = [bounds[place] ?? 0, bounds[place + 1] ?? 0];
    text.set(prefix, length);
    text.copyWithin(length + prefix.length, source + from, source + to);
    length += prefix.length + to - from;
  }
  return text.subarray(0, length);
}
