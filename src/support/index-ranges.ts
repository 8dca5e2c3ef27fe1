/** Consecutive completion indexes, both ends included. */
export type IndexRange = [first: number, last: number];

/** Parses the format of a Job's `status.completedIndexes`: `1,3-5`. Kubernetes keeps it sorted. */
export function parseIndexRanges(text: string | undefined): IndexRange[] {
  return [...(text ?? '').matchAll(/(\d+)(?:-(\d+))?/g)].map(([, first, last]) => [
    Number(first),
    Number(last ?? first),
  ]);
}

export function indexesIn(ranges: readonly IndexRange[]): number[] {
  return ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset));
}

export function countIndexes(ranges: readonly IndexRange[]): number {
  return ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
}

/** The indexes from 0 to `size - 1` that are not in the sorted `ranges`. */
export function complementOf(ranges: readonly IndexRange[], size: number): IndexRange[] {
  const starts = [0, ...ranges.map(([, last]) => last + 1)];
  const gaps = starts.map((start, position): IndexRange => [start, (ranges[position]?.[0] ?? size) - 1]);
  return gaps.filter(([first, last]) => first <= last);
}

/** `1,3-5`, ending in `,…` if there are more than `maxRanges`. */
export function formatIndexRanges(ranges: readonly IndexRange[], maxRanges: number): string {
  const shown = ranges.slice(0, maxRanges).map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  return `${shown.join(',')}${ranges.length > maxRanges ? ',…' : ''}`;
}
