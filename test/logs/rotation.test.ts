import { expect, test } from 'vitest';
import { SkippedFileDetector, startsSuspiciouslyLate } from '../../src/logs/rotation.ts';
import { rotationStallCheck } from '../../src/logs/rotation-stall.ts';

test.each([
  ['a report after an hour of silence', 3600, 0.1, 200_000, false],
  ['a dense log from the start', 1, 60, 9_000_000, false],
  ['a thin log after a slow start', 60, 36_000, 5_000_000, false],
  ['the end of a flood', 20, 0.5, 1_000_000, true],
  ['the last hour of a long, steady log', 72_000, 3600, 600_000, true],
])('%s', (_, silentSeconds, seconds, bytes, expected) => {
  const firstTime = silentSeconds * 1000;
  expect(startsSuspiciouslyLate({ startedAt: 0, firstTime, lastTime: firstTime + seconds * 1000, bytes })).toBe(
    expected,
  );
});

test.each([
  [30_000, 20_000, true],
  [30_000, 100, false],
  [10, 20_000, false],
])(
  'after 10 MB and a reader who took %i ms, a jump of %i ms in the timestamps is suspect: %s',
  (waitMs, jumpMs, expected) => {
    const progress = new SkippedFileDetector();
    progress.mayHaveSkippedAFile(10_000_000, 0);
    progress.noteWait(0, waitMs);
    expect(progress.mayHaveSkippedAFile(100, jumpMs)).toBe(expected);
  },
);

test.each([
  [28, 9_000_000, true],
  [29, 9_000_000, false],
  [28, 9_000, false],
])('on Kubernetes 1.%i, a follow that falls silent after %i bytes is reopened: %s', async (minor, bytes, expected) => {
  const progress = { bytes: 0 };
  const isStalled = rotationStallCheck({ serverMinor: async () => minor }, progress);
  progress.bytes = bytes;
  expect(await isStalled(1000)).toBe(false);
  expect(isStalled(4000)).toBe(expected);
});
