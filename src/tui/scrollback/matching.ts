import { isIn, type Search } from '../text/search.ts';
import { plainLine, withoutEscapes } from './line-text.ts';
import type { Line } from './scrollback.ts';

/** Lines that came together share their bytes, and looking through those at once is several times faster. */
const SMALLEST_BATCH = 2048;

const batches = new WeakMap<Buffer, { query: string; mayMatch: boolean }>();

/** Every frame may ask this of every line, so a miss is remembered: a line without `err` has no `error` either. */
export function lineMatches(line: Line, search: Search): boolean {
  if (line.lacks !== '' && search.query.startsWith(line.lacks)) return false;
  const isFound = batchMayMatch(line.bytes, search) && isIn(plainLine(line), search.pattern);
  if (!isFound) line.lacks = search.query;
  return isFound;
}

function batchMayMatch(bytes: Buffer, { query, pattern }: Search): boolean {
  if (bytes.length < SMALLEST_BATCH) return true;
  let batch = batches.get(bytes);
  if (batch?.query !== query) {
    batch = { query, mayMatch: isIn(withoutEscapes(bytes.toString()), pattern) };
    batches.set(bytes, batch);
  }
  return batch.mayMatch;
}
