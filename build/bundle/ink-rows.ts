type Clip = { x1?: number; y1?: number; y2?: number };
type Transformer = (line: string, index: number) => string;

/** What ink's `Output` records as it walks the tree. */
export type InkOperation =
  | { type: 'write'; x: number; y: number; text: string; transformers: Transformer[] }
  | { type: 'clip'; clip: Clip }
  | { type: 'unclip' };

/**
 * A frame's rows, joined as strings. Undefined where texts overlap or are clipped sideways, which takes ink's cells.
 * Its source is pasted into ink, so it may use nothing but its arguments.
 */
export function joinRows(
  operations: readonly InkOperation[],
  height: number,
  widthOf: (text: string) => number,
): string[] | undefined {
  const rows = Array.from({ length: height }, () => ({ text: '', x: 0, last: '' }));
  const clips = [{ top: 0, bottom: height }];
  for (const operation of operations) {
    const { top = 0, bottom = height } = clips.at(-1) ?? {};
    if (operation.type === 'unclip') clips.pop();
    else if (operation.type === 'clip') {
      const { x1, y1 = top, y2 = bottom } = operation.clip;
      if (x1 !== undefined) return undefined;
      clips.push({ top: Math.max(top, y1), bottom: Math.min(bottom, y2) });
    } else {
      for (const [index, line] of operation.text.split('\n').entries()) {
        const y = operation.y + index;
        const row = rows[y];
        if (!row || y < top || y >= bottom) continue;
        // A text is measured only when another follows it.
        const gap = operation.x - row.x - widthOf(row.last);
        if (gap < 0) return undefined;
        row.x = operation.x;
        row.last = operation.transformers.reduce((text, transform) => transform(text, index), line);
        row.text += ' '.repeat(gap) + row.last;
      }
    }
  }
  return rows.map(({ text }) => text.trimEnd());
}
