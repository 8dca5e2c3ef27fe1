import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseInput } from '../../src/tui/terminal/keys.ts';

const KEYS = [
  ['j', ['j']],
  ['🚀', ['🚀']],
  ['\r\t\x7f\x04', ['enter', 'tab', 'backspace', 'ctrl-d']],
  ['\x1b[A\x1bOB\x1b[1;5C', ['up', 'down', 'right']],
  ['\x1b[5~\x1b[6~\x1b[H\x1b[4~\x1b[Z', ['pageup', 'pagedown', 'home', 'end', 'backtab']],
  ['\x1bq', ['escape', 'q']],
  ['\x1b\x1b[A', ['escape', 'up']],
  // F3 and F4 end in R and S, and a terminal's reports in R or y.
  ['\x1bOR\x1bOS\x1b[12;40R\x1b[?2026;2$y', []],
  ['\x1b[200~Sy\r\x1b[201~', [{ pasted: 'Sy\r' }]],
];

test.each(KEYS)('%j is %j', (chunk, inputs) => {
  expect(parseInput(chunk)).toEqual({ inputs, rest: '' });
});

test('a lone ESC waits for more, and is Escape when none comes', () => {
  expect(parseInput('a\x1b')).toEqual({ inputs: ['a'], rest: '\x1b' });
  expect(parseInput('\x1b', true).inputs).toEqual(['escape']);
});

test('any chunking gives the same keys', async () => {
  const property = fc.property(fc.array(fc.constantFrom(...KEYS)), fc.integer({ min: 1, max: 9 }), (keys, size) => {
    const characters = [...keys.map(([text]) => text).join('')];
    const inputs = [];
    for (let rest = ''; characters.length > 0;) {
      const parsed = parseInput(rest + characters.splice(0, size).join(''));
      inputs.push(...parsed.inputs);
      rest = parsed.rest;
    }
    expect(inputs).toEqual(keys.flatMap(([, expected]) => expected));
  });
  await fc.assert(property, { seed: 5 });
});
