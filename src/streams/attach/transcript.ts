/* eslint-disable no-control-regex -- the pattern exists to remove escape sequences */
/** A terminal answers these on stdin, and whoever asked has long stopped waiting. */
const QUERIES = /\x1b\[[\d?>=;]*(?:[nc]|\$p)|\x1b\][\d;]*\?(?:\x07|\x1b\\)/g;
const ANCHOR_LINES = 3;
const MAX_ANCHOR_LENGTH = 1024;

/** The runtime drops the CR that a terminal puts before each line feed. */
function withoutReturns(line: string): string {
  let end = line.length;
  while (line[end - 1] === '\r') end--;
  return line.slice(0, end);
}

const anchorOf = (line: string): string => withoutReturns(line).slice(-MAX_ANCHOR_LENGTH);

export const countLines = (text: string): number => text.split('\n').length - 1;

export type CatchUp = {
  /** What to print before the live output. */
  text: string;
  /** The log was rotated past what was shown, so lines may be missing. */
  hasGap: boolean;
  /** How many lines at the start were left out for `maxLines`. */
  omittedLines: number;
};

export type CatchUpOptions = {
  /** What has arrived since the attach. */
  live: string;
  /** How many lines the log had before the attach, which the live output cannot repeat. */
  linesBefore: number;
  /** The container has ended, so that a last line without a line feed is whole. */
  isFinal: boolean;
  maxLines: number;
};

/**
 * Joins a terminal's live output, which an attach gets from some unknown point on, with its log, which has whole lines
 * from the start. All text has one character for each byte.
 */
export class Transcript {
  /** Of the log's current file. */
  #shownLines = 0;
  #firstLine: string | undefined;
  /** The ends of the last lines shown, by which they are found after a rotation. */
  #anchors: string[] = [];
  #unfinished = '';
  #linesToSkip = 0;

  /** Returns the part of the live output that the log has not supplied. */
  addLive(text: string): string {
    let start = 0;
    for (; this.#linesToSkip > 0; this.#linesToSkip--) {
      start = text.indexOf('\n', start) + 1;
      if (start === 0) return '';
    }
    const rest = text.slice(start);
    const lines = (this.#unfinished + rest).split('\n');
    this.#unfinished = (lines.pop() ?? '').slice(-MAX_ANCHOR_LENGTH);
    if (this.#shownLines === 0) this.#firstLine ??= lines[0] && anchorOf(lines[0]);
    this.#shownLines += lines.length;
    this.#anchors = [...this.#anchors, ...lines.slice(-ANCHOR_LINES).map(anchorOf)].slice(-ANCHOR_LINES);
    return rest;
  }

  /** Takes what the log has and was not shown. Pass `live` to `addLive` afterwards. */
  catchUp(log: string, { live, linesBefore, isFinal, maxLines }: CatchUpOptions): CatchUp {
    const lines = log.split('\n').map(withoutReturns);
    const last = lines.pop() ?? '';
    const found = this.#findEnd(lines);
    const start = found ?? 0;
    const missing = [...lines.slice(start).map((line) => `${line}\r\n`), ...(isFinal && last ? [last] : [])];
    this.#linesToSkip = overlapOf(lines, Math.max(start, linesBefore), live);
    if (missing[0] !== undefined && start <= lines.length) missing[0] = afterShown(missing[0], this.#unfinished);
    if (start < lines.length) {
      this.#shownLines = lines.length;
      this.#firstLine = anchorOf(lines[0] ?? '');
      this.#anchors = lines.slice(-ANCHOR_LINES).map(anchorOf);
      this.#unfinished = '';
    }
    const shown = start > lines.length ? [] : missing.slice(-maxLines);
    const omittedLines = Math.max(0, missing.length - maxLines);
    return { text: shown.join('').replace(QUERIES, ''), hasGap: found === undefined, omittedLines };
  }

  /** The number of the first line that was not shown whole. Undefined if the log no longer has those before it. */
  #findEnd(lines: readonly string[]): number | undefined {
    // A line that began before an attach was shown without its start.
    const endsAt = (end: number): boolean =>
      this.#anchors.every((anchor, index) => {
        const at = end - this.#anchors.length + index;
        return at < 0 || lines[at]?.endsWith(anchor);
      });
    const isSameFile = lines.length === 0 || lines[0]?.endsWith(this.#firstLine ?? '');
    if (isSameFile && endsAt(this.#shownLines)) return this.#shownLines;
    const isDistinct = this.#anchors.some(Boolean);
    for (let end = lines.length; end > 0 && isDistinct; end--) if (endsAt(end)) return end;
    return isSameFile ? this.#shownLines : undefined;
  }
}

/** How many of the log's last lines the live output begins with. */
function overlapOf(lines: readonly string[], earliest: number, live: string): number {
  const [first, ...others] = live.split('\n').slice(0, -1).map(withoutReturns);
  if (first === undefined) return 0;
  for (let start = earliest; start < lines.length; start++) {
    const agrees = (line: string, index: number): boolean => line === (lines[start + 1 + index] ?? line);
    if (lines[start]?.endsWith(first) && others.every(agrees)) return lines.length - start;
  }
  return 0;
}

/** The rest of a line, of which a part is on the screen. */
function afterShown(line: string, unfinished: string): string {
  const shown = withoutReturns(unfinished);
  const at = line.indexOf(shown);
  return at < 0 ? `\r\n${line}` : line.slice(at + shown.length);
}
