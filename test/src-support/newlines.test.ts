import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withUnixNewlines } from '../../src/support/newlines.ts';

test('CRLF, CR and a CRLF converted twice are each one line end', async () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'\r\na€') }), (text) => {
    expect(withUnixNewlines(text)).toBe(text.replace(/\r\r?\n|\r/g, '\n'));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
