import { expect, test } from 'vitest';
import { absentPoints } from '../../src/state/sweep.ts';

test.each([
  ['all there', 2, [0, 1], []],
  ['some missing', 4, [0, 2], ['tune-1', 'tune-3']],
  ["all of an array's failed indexes", 2, [3, 7], []],
  ["one of an array's failed indexes missing", 2, [7], ['tune']],
  ['more than its size', 1, [0, 1, 2], []],
])('the absent points of a sweep: %s', (_, size, indexes, absent) => {
  const present = indexes.map((index) => ({ index, size }));
  expect(absentPoints('tune', present).map(({ job }) => job)).toEqual(absent);
});
