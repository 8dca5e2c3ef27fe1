import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findBytes } from '../../src/logs/lines/find-bytes.ts';

test('every occurrence is found, overlapping ones and those across chunks included', async () => {
  const text = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'a', 'b'), minLength, maxLength });
  const property = fc.property(text(1, 5), fc.array(text(0, 8)), (needle, chunks) => {
    const all = chunks.join('');
    const expected = [...all].flatMap((_, at) => (all.startsWith(needle, at) ? [at] : []));
    expect([
      ...findBytes(
        Buffer.from(needle),
        chunks.map((chunk) => Buffer.from(chunk)),
      ),
    ]).toEqual(expected);
  });
  await fc.assert(property, { seed: 11, numRuns: 500 });
});
