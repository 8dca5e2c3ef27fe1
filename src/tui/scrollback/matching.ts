import { hasMatch, type Search } from '../pane/search.ts';
import { plainLine, withoutEscapes } from './line-text.ts';
import type { ScrollbackLine } from './scrollback.ts';

/** Lines that arrived together share a buffer, and searching it once is several times faster than line by line. */
const MIN_BATCH_BYTES = 2048;

const batches = new WeakMap<Buffer, { query: string; mayMatch: boolean }>();

/** Every frame may call this for every line, so a miss is cached: a line without `err` has no `error` either. */
export function lineMatches(line: ScrollbackLine, search: Search): boolean {
  if (line.missedQuery !== '' && search.query.startsWith(line.missedQuery)) return false;
  const isFound = batchMayMatch(line.bytes, search) && hasMatch(plainLine(line), search.pattern);
  if (!isFound) line.missedQuery = search.query;
  return isFound;
}

function batchMayMatch(bytes: Buffer, { query, pattern }: Search): boolean {
  if (bytes.length < MIN_BATCH_BYTES) return true;
  let batch = batches.get(bytes);
  if (batch?.query !== query) {
    batch = { query, mayMatch: hasMatch(withoutEscapes(bytes.toString()), pattern) };
    batches.set(bytes, batch);
  }
  return batch.mayMatch;
}
