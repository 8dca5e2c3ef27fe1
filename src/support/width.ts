import stringWidth from 'string-width';

/** Latin, Greek and Cyrillic letters, and kjob's own lines, blocks and marks: one code unit is one column. */
export const NARROW = /^[ -~\u00c0-\u024f\u0391-\u0482\u2500-\u25a1·…→←↑↓▸●○◐✓✗‖×]*$/;
const MAX_CACHED_WIDTHS = 10_000;

const widths = new Map<string, number>();
let segmenter: Intl.Segmenter | undefined;

export function textWidth(text: string): number {
  return takeColumns(text, Infinity).width;
}

/** Cuts a printable text to `columns`, with an ellipsis where some of it is left out. */
export function truncate(text: string, columns: number): string {
  if (takeColumns(text, columns).length === text.length) return text;
  return `${text.slice(0, takeColumns(text, columns - 1).length)}…`;
}

/** Breaks a printable text at spaces. A word that is wider than `columns` stays whole, so that it can be copied. */
export function wrapWords(text: string, columns: number): string[] {
  const lines: string[] = [];
  let used = Infinity;
  for (const word of text.split(' ')) {
    const width = textWidth(word);
    const fits = lines.length > 0 && used + 1 + width <= columns;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
    used = fits ? used + 1 + width : width;
  }
  return lines;
}

/** The longest prefix of a printable text that fits in `columns`, never splitting a grapheme. */
export function takeColumns(text: string, columns: number): { length: number; width: number } {
  // Test one more code unit, since a combining mark there would belong to the last character.
  if (NARROW.test(text.slice(0, columns + 1))) {
    const length = Math.min(text.length, columns);
    return { length, width: length };
  }
  let width = 0;
  segmenter ??= new Intl.Segmenter();
  for (const { segment, index } of segmenter.segment(text)) {
    const next = width + characterWidth(segment);
    if (next > columns) return { length: index, width };
    width = next;
  }
  return { length: text.length, width };
}

function characterWidth(character: string): number {
  let width = widths.get(character);
  if (width === undefined) {
    if (widths.size >= MAX_CACHED_WIDTHS) widths.clear();
    widths.set(character, (width = stringWidth(character)));
  }
  return width;
}
