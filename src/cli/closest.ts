import leven from 'leven';

const MAX_EDITS = 2;
const SHORT_LENGTH = 4;
/** No flag or command is this long. */
const MAX_LENGTH = 40;

/** The candidate that the user probably meant: the nearest by edit distance, or else one that starts with `typed`. */
export function closest(typed: string, candidates: readonly string[]): string | undefined {
  if (typed.length < 2 || typed.length > MAX_LENGTH) return undefined;
  const [best] = candidates.map((name) => ({ name, edits: leven(typed, name) })).sort((a, b) => a.edits - b.edits);
  if (best && isTypingError(typed, best.name, best.edits)) return best.name;
  return candidates.find((name) => name.startsWith(typed));
}

/** Two edits turn a short word into any other, unless they only swap letters. */
function isTypingError(typed: string, name: string, edits: number): boolean {
  const letters = (word: string): string => word.split('').sort().join('');
  return edits <= (typed.length > SHORT_LENGTH || letters(typed) === letters(name) ? MAX_EDITS : 1);
}
