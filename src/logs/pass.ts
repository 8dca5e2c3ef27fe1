import { LineSplitter } from '../support/line-splitter.ts';
import type { Cursor } from './cursor.ts';
import { withoutInnerStamps } from './inner-stamps.ts';

/** A read that took this long may have been ended by a proxy's time limit rather than by the log's end. */
const SUSPECT_READ_MS = 2500;

/** How one request for a log went, where it ended cleanly. */
export type Pass = {
  /** A last line without its newline. It may be torn. */
  tail: Buffer;
  /** The kubelet's error text, where the reply ended in that. */
  complaint: string | undefined;
  broughtNews: boolean;
  /** How many lines came without the anchor among them; undefined where it was found, or there is none. */
  unanchored: number | undefined;
  tookMs: number;
};

export type PassOutlet = { deliver(stampedLines: Buffer): Promise<void> | void; preview(text: Buffer): void };

export async function readPass(chunks: AsyncIterable<Buffer>, cursor: Cursor, outlet: PassOutlet): Promise<Pass> {
  const splitter = new LineSplitter();
  const startedAt = Date.now();
  let broughtNews = false;
  // An async function would hold each copy of the lines for as long as a slow reader takes.
  const take = (chunk: Buffer): Promise<void> | void => {
    const lines = cursor.accept(withoutInnerStamps(splitter.push(chunk)));
    broughtNews ||= lines.length > 0;
    return outlet.deliver(lines);
  };
  for await (const chunk of chunks) {
    await take(chunk);
    const piece = cursor.linesBeforeAnchor === undefined ? splitter.latestPiece() : undefined;
    if (piece && !piece.isFirst) outlet.preview(piece.bytes);
    else if (piece && cursor.isStamped(piece.bytes)) outlet.preview(piece.bytes.subarray(piece.bytes.indexOf(' ') + 1));
  }
  const rest = withoutInnerStamps(splitter.rest());
  const isLine = cursor.isStamped(rest);
  const complaint = rest.length === 0 ? cursor.strayText : isLine ? undefined : rest.toString('utf8', 0, 500);
  const tail = isLine ? rest : Buffer.alloc(0);
  return { tail, complaint, broughtNews, unanchored: cursor.linesBeforeAnchor, tookMs: Date.now() - startedAt };
}

/** A clean end proves little, so anything odd about a last read must show again in another. */
export function isConclusive(pass: Pass, before: Pass | undefined, containerHasEnded: boolean): boolean {
  const isSameTail = pass.tail.length === before?.tail.length;
  if (!pass.broughtNews && isSameTail && pass.unanchored === before.unanchored) return true;
  if (pass.unanchored) return false;
  if (!containerHasEnded) return true;
  return (pass.tail.length === 0 || isSameTail) && !(pass.broughtNews && pass.tookMs > SUSPECT_READ_MS);
}
