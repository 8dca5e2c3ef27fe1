import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cursor } from '../../src/logs/lines/cursor.ts';
import { TimestampReader } from '../../src/logs/lines/timestamps.ts';
import { LineSplitter } from '../../src/support/line-splitter.ts';
import { withoutStamps } from '../../src/support/log-lines.ts';

const START = Date.parse('2026-01-31T23:59:55Z');
const stampOf = (ms) => new Date(START + ms).toISOString().replace('Z', '000000Z');

/** Time stands still, creeps or jumps, and a timestamp may lag it by up to 0.9 s, as between stdout and stderr. */
const timed = (text) =>
  fc
    .array(fc.tuple(fc.constantFrom(0, 0, 0, 1, 300, 4000), fc.constantFrom(0, 0, 0, 1, 900), text), {
      maxLength: 60,
      size: 'max',
    })
    .map((steps) => {
      let now = 1000;
      return steps.map(([step, lag, words], index) => ({
        ms: (now += step) - lag,
        text: `${words.replace('#', index)}\n`,
      }));
    });
const share = fc.double({ min: 0, max: 1, noNaN: true });
const reads = fc.array(
  fc.record({ written: share, cut: share, chunk: fc.integer({ min: 1, max: 200 }), rotation: share }),
  { maxLength: 8 },
);

/** Reads a growing log through broken streams, and once more when it is whole. */
function readThrough(lines, broken, { rotates = false, saves = false } = {}) {
  let cursor = new Cursor();
  const delivered = [];
  let [written, fileStart, hasGap] = [0, 0, false];
  for (const read of [...broken, { written: 1, cut: 1, chunk: 64, rotation: broken[0]?.rotation ?? 0 }]) {
    written += Math.round((lines.length - written) * read.written);
    if (rotates && read.rotation > 0.5 && cursor.anchor)
      fileStart += Math.floor((written - fileStart) * (read.rotation - 0.5) * 2);
    if (saves) cursor = new Cursor({ anchor: cursor.anchor && JSON.parse(JSON.stringify(cursor.anchor)) });
    const since = Date.parse(cursor.beginRead() ?? stampOf(0)) - START;
    const served = lines.slice(fileStart, written).filter(({ ms }) => ms >= since);
    const body = Buffer.from(served.map(({ ms, text }) => `${stampOf(ms)} ${text}`).join(''), 'latin1');
    const received = body.subarray(0, Math.round(body.length * read.cut));
    const splitter = new LineSplitter();
    for (let at = 0; at < received.length; at += read.chunk)
      delivered.push(cursor.accept(splitter.push(received.subarray(at, at + read.chunk))));
    hasGap ||= Boolean(cursor.takeGap());
  }
  delivered.push(cursor.abandonAnchor());
  return {
    text: withoutStamps({ bytes: Buffer.concat(delivered), stamped: true }).toString('latin1'),
    hasGap: hasGap || Boolean(cursor.takeGap()),
  };
}

const textOf = (lines) => lines.map(({ text }) => text).join('');

test('any chunking and cuts give the exact log, with equal and backward timestamps and identical lines', async () => {
  const text = fc.constantFrom('', 'same', 'same', '\xff\xfe\r', ' line # ', '2026-01-31T09:00:00Z looks stamped');
  const property = fc.property(timed(text), reads, fc.boolean(), (lines, broken, saves) => {
    expect(readThrough(lines, broken, { saves })).toEqual({ text: textOf(lines), hasGap: false });
  });
  await fc.assert(property, { seed: 3, numRuns: 1500 });
});

test('with rotation, no line is repeated or out of order, and none is missing without a gap being reported', async () => {
  const property = fc.property(timed(fc.constant('#')), reads, (lines, broken) => {
    const { text, hasGap } = readThrough(lines, broken, { rotates: true });
    const numbers = text.split('\n').slice(0, -1).map(Number);
    expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
    if (!hasGap) expect(text).toBe(textOf(lines));
  });
  await fc.assert(property, { seed: 4, numRuns: 1500 });
});

test("text without a timestamp is the kubelet's, and is never delivered", () => {
  const cursor = new Cursor();
  const line = `${stampOf(0)} real\n`;
  expect(cursor.accept(Buffer.from(`end of a long line\n${line}unable to retrieve container logs\n`)).toString()).toBe(
    line,
  );
  expect(cursor.unstampedText).toBe('unable to retrieve container logs');
});

test.each([
  ['2026-01-31T09:00:01.000000123Z ', 1_000_000_123],
  ['2026-01-31T09:00:01.5Z ', 1_500_000_000],
  ['2026-01-31T09:00:01Z ', 1_000_000_000],
  ['2026-01-31T17:30:01.000000000+08:30 ', 1_000_000_000],
  ['2026-01-30T23:00:01-10:00 ', 1_000_000_000],
  ['2026-01-31T09:00:01Z', NaN],
  ['2026-01-31T09:xx:01Z ', NaN],
])('the timestamp of "%s"', (line, nanoseconds) => {
  expect(new TimestampReader(Date.parse('2026-01-31T09:00:00Z') / 1000).read(Buffer.from(line), 0)).toBe(nanoseconds);
});

test('a log that was delivered as that of the previous instance is not repeated, and any other is whole', () => {
  const [one, two, three] = [0, 1, 2].map((ms) => `${stampOf(ms)} starting\n`);
  const earlier = new Cursor();
  earlier.accept(Buffer.from(one));
  const readAfterIt = (text) => {
    const cursor = new Cursor({ previousInstanceAnchor: () => earlier.anchor });
    cursor.skipPreviousInstance();
    return [cursor.accept(Buffer.from(text)).toString(), cursor.takeGap()];
  };
  expect(readAfterIt(one + two)).toEqual([two, 'overlap']);
  expect(readAfterIt(two + three)).toEqual([two + three, undefined]);
});

test('a file that the kubelet sends again within one stream, after a reader fell behind, is delivered once', async () => {
  const line = (ms) => `${stampOf(ms)} line ${ms}\n`;
  const [old, newest] = [[0, 1].map(line), [30_000, 31_000, 32_000, 33_000, 34_000].map(line)];
  const body = Buffer.from([...old, ...newest.slice(0, 3), ...newest.slice(0, 4), ...newest].join(''));
  const property = fc.property(fc.integer({ min: 1, max: body.length }), (size) => {
    const [cursor, splitter] = [new Cursor(), new LineSplitter()];
    let text = '';
    for (let at = 0; at < body.length; at += size) text += cursor.accept(splitter.push(body.subarray(at, at + size)));
    expect(text).toBe([...old, ...newest].join(''));
  });
  await fc.assert(property, { seed: 7 });
});
