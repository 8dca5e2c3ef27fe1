import { expect, test } from 'vitest';
import { decodeSidecarLog } from '../../src/objects/result-encoding.ts';

// Printed by the sidecar on a real cluster.
const HI =
  'kjob-result 1 begin 3 98ea6e4f216f2fb4b69fff9b3a44842c38686ca685f3f55dc48c5d3fb1107be4\naGkK\nkjob-result 1 end\n';
const WHOLE = { kind: 'whole', bytes: Buffer.from('hi\n') };
const decode = (log) => decodeSidecarLog(Buffer.from(log));

test.each([
  [HI, WHOLE],
  [HI.replace('aGkK', 'aG\nsh: a warning\nkK'), WHOLE],
  [`kjob-result 1 missing\n${HI}`, WHOLE],
  ['kjob-result 1 missing\n', { kind: 'missing' }],
  ['kjob-result 1 too-large 4194305\n', { kind: 'tooLarge', size: 4194305 }],
  [HI.replace('aGkK', 'aG8K'), { kind: 'cut' }],
  [HI.replace('begin 3', 'begin 4'), { kind: 'cut' }],
  [HI.replaceAll('result 1', 'result 2'), { kind: 'cut' }],
  ['aGkK\nkjob-result 1 end\n', { kind: 'cut' }],
])('%j', (log, expected) => {
  expect(decode(log)).toEqual(expected);
});

test('a log that ends anywhere before its data does is cut', () => {
  for (let length = 0; length <= HI.indexOf('\nkjob-result 1 end'); length++) {
    expect(decode(HI.slice(0, length))).toEqual({ kind: 'cut' });
  }
});
