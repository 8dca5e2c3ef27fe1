import { expect, test } from 'vitest';
import { compareLogs, NO_FINDINGS } from './compare.ts';
import { linesOf } from './node-logs.ts';

const ROTATED = 'kjob: p/main: lines may be missing here: the node rotated the log while it was not being read';
const CERTAIN = 'kjob: p/main: lines are missing here: the node rotated the log faster than it could be read';

test.each([
  ['the same lines', 'a b c d', '', {}, {}],
  ['a hole with no warning', 'a d', '', {}, { lost: 2, silentLosses: 1 }],
  ['a missing end', 'a b c', '', {}, { lost: 1, silentLosses: 1 }],
  ['a hole with a warning', 'a d', CERTAIN, {}, { lost: 2 }],
  ['two holes with one warning', 'b d', CERTAIN, {}, { lost: 2, silentLosses: 1 }],
  ['a repeat', 'a b b c d', '', {}, { repeatedOrReordered: 1 }],
  ['swapped lines', 'a c b d', CERTAIN, {}, { lost: 1, repeatedOrReordered: 1 }],
  ['a changed line', 'a b c x d', '', {}, { altered: 1 }],
  ['a certain warning with no hole', 'a b c d', CERTAIN, { wasDisturbed: true, files: 2 }, { falseWarnings: 1 }],
  ['a doubt on a link that held', 'a b c d', ROTATED, { files: 2 }, { falseWarnings: 1 }],
  ['a doubt about a log that was never rotated', 'a b c d', ROTATED, { wasDisturbed: true }, { falseWarnings: 1 }],
  ['a doubt after a broken link', 'a b c d', ROTATED, { wasDisturbed: true, files: 2 }, { undecidable: 1 }],
  ['an unseen pod with no warning', '', '', {}, { lost: 4, silentLosses: 1 }],
  ['an unseen pod with a warning', '', 'kjob: the logs of 1 deleted pod are missing', {}, { lost: 4 }],
])("the soak's check of %s", (_, printed, stderr, { wasDisturbed = false, files = 1 }, expected) => {
  const truth = new Map([['p', { lines: ['a', 'b', 'c', 'd'], files }]]);
  const stdout = (printed.match(/\S/g) ?? []).map((line) => `[p/main] ${line}`);
  const findings = compareLogs(truth, { stdout, stderr, wasDisturbed, deletedPods: new Set() });
  expect(findings).toEqual({ ...NO_FINDINGS, lines: 4, ...expected });
});

test("the pieces of a line in the node's file are joined", () => {
  expect(linesOf('T stdout P ab\nT stdout F c\nT stdout F \nT stdout P d\n')).toEqual(['abc', '', 'd']);
});
