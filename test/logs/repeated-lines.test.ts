import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RepeatedLines } from '../../src/logs/repeated-lines.ts';
import { withoutStamps } from '../../src/support/log-lines.ts';

/** Each read is a container's name and its lines, such as `a: START 1 2`. */
function printed(...reads: string[]): string {
  const repeats = new RepeatedLines({ startsAfter: 'START', quotesAfter: 'QUOTE' });
  const containers = { a: {}, b: {}, c: {} };
  const lines = reads.flatMap((read, second) => {
    const [name, ...texts] = read.split(/:? /);
    const stamp = new Date(second * 1000).toISOString();
    const bytes = Buffer.from(texts.map((text) => `${stamp} ${text}\n`).join(''));
    const kept = repeats.filter(containers[name], { bytes, stamped: true });
    return kept ? withoutStamps(kept).toString().trimEnd().split('\n') : [];
  });
  return lines.join(' ');
}

test.for([
  ['one container loses nothing', ['a: START 1 1 START 1 1'], 'START 1 1 START 1 1'],
  [
    'a second goes on where the first stopped',
    ['a: START sent START 1 2', 'b: START 1 2 3'],
    'START sent START 1 2 START 3',
  ],
  ["the first one's own error hides no line", ['a: START 1 lost', 'b: START 1 2 3'], 'START 1 lost START 2 3'],
  ['a third follows the second', ['a: START 1 lost', 'b: START 1 2', 'c: START 1 2 3'], 'START 1 lost START 2 START 3'],
  [
    'another run is printed whole',
    ['a: START id1 START 1', 'b: START id2 START 1'],
    'START id1 START 1 START id2 START 1',
  ],
  ['a read from the middle is printed whole', ['a: START 1 2', 'b: 1 2'], 'START 1 2 1 2'],
  ['a quote keeps only what was not printed', ['a: START 1 2 failed QUOTE 1 2 3'], 'START 1 2 failed QUOTE 3'],
  ['a quote has an end', ['a: START 1 QUOTE 1 2 3 4 5 6 7 8 9 10 1'], 'START 1 QUOTE 2 3 4 5 6 7 8 9 10 1'],
] as const)('%s', ([, reads, expected]) => {
  expect(printed(...reads)).toBe(expected);
});

test('two containers that run at once print each line once, however they take turns', () => {
  const property = fc.property(
    fc.array(fc.constantFrom('x', 'y'), { minLength: 1 }),
    fc.array(fc.boolean()),
    (log, turns) => {
      const left = { a: [...log], b: [...log] };
      const reads = ['a: START', 'b: START'];
      while (left.b.length > 0) {
        const name = turns.pop() && left.a.length > 0 ? 'a' : 'b';
        reads.push(`${name}: ${left[name].shift()}`);
      }
      expect(printed(...reads)).toBe(['START', 'START', ...log].join(' '));
    },
  );
  fc.assert(property, { seed: 1 });
});

test('the rest of a long line goes the way of its beginning', () => {
  const repeats = new RepeatedLines({ startsAfter: 'START', quotesAfter: 'QUOTE' });
  const rest = { bytes: Buffer.from('end\n'), stamped: false, isContinuation: true };
  const rests = [{}, {}].map((container) => {
    repeats.filter(container, { bytes: Buffer.from('START\nlong'), stamped: false });
    return repeats.filter(container, rest);
  });
  expect(rests).toEqual([rest, undefined]);
});
