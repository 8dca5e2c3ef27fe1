import { expect, test } from 'vitest';
import { withoutInnerTimestamps } from '../../src/logs/lines/inner-timestamps.ts';

const [EARLY, LATE] = ['2026-01-31T09:00:00.000000001Z ', '2026-01-31T09:00:05.000000000Z '];
const PIECE = 'x'.repeat(16_384);
const cleaned = (text) => withoutInnerTimestamps(Buffer.from(text)).toString();

test('the timestamps that an old kubelet puts inside a long line are dropped', () => {
  const long = `${EARLY}${PIECE}${EARLY}${PIECE}${LATE}end\n`;
  expect(cleaned(`${EARLY}a\n${long}${long}${LATE}b\n`)).toBe(
    `${EARLY}a\n${`${EARLY}${PIECE}${PIECE}end\n`.repeat(2)}${LATE}b\n`,
  );
});

test.each([
  ['elsewhere in the line', `${EARLY}${PIECE}y${LATE}end\n`],
  ['older than the line', `${LATE}${PIECE}${EARLY}end\n`],
  ['on the next line', `${EARLY}${PIECE.slice(1)}\n${LATE}end\n`],
])("a time that is %s is the container's own", (_, text) => {
  expect(cleaned(text)).toBe(text);
});
