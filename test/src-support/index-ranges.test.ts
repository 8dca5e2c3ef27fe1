import { expect, test } from 'vitest';
import {
  complementOf,
  countIndexes,
  formatIndexRanges,
  indexesIn,
  parseIndexRanges,
} from '../../src/support/index-ranges.ts';

test.each([
  [undefined, [], '0-7'],
  ['1,3-5', [1, 3, 4, 5], '0,2,6-7'],
  ['0-1,7', [0, 1, 7], '2-6'],
  ['0-7', [0, 1, 2, 3, 4, 5, 6, 7], ''],
])('of 8 indexes, %j stands for %j and leaves %j', (text, indexes, others) => {
  const ranges = parseIndexRanges(text);
  expect(indexesIn(ranges)).toEqual(indexes);
  expect(countIndexes(ranges)).toBe(indexes.length);
  expect(formatIndexRanges(complementOf(ranges, 8), 3)).toBe(others);
});

test('too many ranges end in an ellipsis', () => {
  expect(formatIndexRanges(parseIndexRanges('1,3-5,7'), 2)).toBe('1,3-5,…');
});
