/**
 * Yields each offset at which `needle` occurs in the chunks, by Knuth-Morris-Pratt. `Buffer.indexOf` takes quadratic
 * time for a long needle in repetitive text, such as a progress bar that is padded with spaces.
 */
export function* findBytes(needle: Buffer, chunks: Iterable<Buffer>): Generator<number, void> {
  if (needle.length === 0) return;
  const fallback = new Int32Array(needle.length + 1);
  for (let at = 1, matched = 0; at < needle.length; at++) {
    while (matched > 0 && needle[at] !== needle[matched]) matched = fallback[matched] ?? 0;
    if (needle[at] === needle[matched]) matched++;
    fallback[at + 1] = matched;
  }
  const state = { matched: 0 };
  let offset = 0;
  for (const chunk of chunks) {
    for (let at = 0; (at = endOfNextMatch(needle, fallback, state, chunk, at)) >= 0;) yield offset + at - needle.length;
    offset += chunk.length;
  }
}

/** Returns -1 at the chunk's end. The loop is outside the generator, where V8 optimises it better. */
function endOfNextMatch(
  needle: Buffer,
  fallback: Int32Array,
  state: { matched: number },
  chunk: Buffer,
  from: number,
): number {
  let { matched } = state;
  for (let at = from; at < chunk.length; at++) {
    const byte = chunk[at];
    while (matched > 0 && byte !== needle[matched]) matched = fallback[matched] ?? 0;
    if (byte !== needle[matched] || ++matched < needle.length) continue;
    state.matched = fallback[matched] ?? 0;
    return at + 1;
  }
  state.matched = matched;
  return -1;
}
