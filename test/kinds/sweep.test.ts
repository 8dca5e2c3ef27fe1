import { expect, test } from 'vitest';
import { jobKind } from '../../src/kinds/job.ts';
import { parentOf } from '../../src/kinds/kinds.ts';
import { sweepKind } from '../../src/kinds/sweep.ts';

const point = (index, size, sweep = 'tune') => ({
  metadata: {
    name: `${sweep}-${index}`,
    labels: { 'kubectl-kjob/sweep': sweep },
    annotations: { 'kubectl-kjob/point': JSON.stringify({ version: 1, index, size, params: {} }) },
  },
});
const plainJob = { metadata: { name: 'train' } };

test.each([
  ['all there', 2, [0, 1], []],
  ['some missing', 4, [0, 2], ['tune-1', 'tune-3']],
  ["all of an array's failed indexes", 2, [3, 7], []],
  ["one of an array's failed indexes missing", 2, [7], ['tune']],
  ['more than its size', 1, [0, 1, 2], []],
])('the missing points of a sweep: %s', (_, size, indexes, missing) => {
  const points = indexes.map((index) => point(index, size));
  expect(sweepKind.missingJobs('tune', points).map(({ name }) => name)).toEqual(missing);
});

test('a point that is named by itself lacks no siblings', () => {
  expect(jobKind.missingJobs('tune-1', [point(1, 3)])).toEqual([]);
});

test('without permission to list, the points are read one by one', async () => {
  const jobs = [point(0, 3), point(2, 3)];
  const reader = { list: async () => undefined, get: async (name) => jobs.find((job) => job.metadata.name === name) };
  expect(await sweepKind.findJobs('tune', reader)).toEqual(jobs);
  expect(await sweepKind.findJobs('other', reader)).toEqual([]);
});

test('a point has its sweep as its parent', () => {
  expect(parentOf(point(0, 2))).toEqual({ kind: sweepKind, name: 'tune' });
  expect(parentOf(plainJob)).toBeUndefined();
});
