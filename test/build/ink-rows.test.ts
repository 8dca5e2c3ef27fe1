import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { joinRows } from '../../build/bundle/ink-rows.ts';
import Output from '../../node_modules/ink/build/output.js';

const SIZE = { width: 40, height: 4 };
const red = (text) => `\x1b[31m${text}\x1b[39m`;
const y = fc.integer({ min: -1, max: 5 });
const text = fc.constantFrom('a', 'one\ntwo', '日本', '● x ', `a${red('b')}`, '👩‍👩‍👧');
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(fc.constant('write'), fc.nat(30), y, text, fc.record({ transformers: fc.subarray([red]) })),
  },
  fc.tuple(
    fc.constant('clip'),
    fc.tuple(y, fc.nat(4)).map(([y1, height]) => ({ y1, y2: y1 + height })),
  ),
  fc.constant(['unclip']),
);

/** One row as ink writes it, which gives equal styles one spelling. */
function normalized(row) {
  const output = new Output({ ...SIZE, height: 1 });
  output.write(0, 0, row, { transformers: [] });
  return output.get().output;
}

test("joined rows are the rows that ink's own cells give", async () => {
  let joined = 0;
  const property = fc.property(fc.array(step, { maxLength: 7 }), (steps) => {
    const output = new Output(SIZE);
    for (const [method, ...args] of steps) output[method](...args);
    const rows = joinRows(output.operations, SIZE.height, stringWidth);
    if (rows) expect(rows.map(normalized).join('\n')).toBe(output.get().output);
    if (rows && stripVTControlCharacters(rows.join('')) !== '') joined++;
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
  expect(joined).toBeGreaterThan(50);
});
