import { expect, test } from 'vitest';
import { startsSuspiciouslyLate } from '../../src/logs/rotation/late-start.ts';
import { rotationStallCheck } from '../../src/logs/rotation/old-kubelet-stall.ts';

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
