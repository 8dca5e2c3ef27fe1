import leven from 'leven';

const MAX_EDITS = 2;
/** No flag or command is this long. */
const MAX_LENGTH = 40;

/** The candidate that the user probably meant: the nearest by edit distance, or else one that starts with `typed`. */
export function closest(typed: string, candidates: readonly string[]): string | undefined {
  if (typed.length < 2 || typed.length > MAX_LENGTH) return undefined;
  const [best] = candidates.map((name) => ({ name, edits: leven(typed, name) })).sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.min(MAX_EDITS, typed.length - 1)
    ? best.name
    : candidates.find((name) => name.startsWith(typed));
}
