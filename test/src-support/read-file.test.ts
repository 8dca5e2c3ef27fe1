import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readCapped, readCappedSync } from '../../src/support/read-file.ts';
import { folderWith } from '../manifest/planning.ts';

describe.each([
  ['readCapped', (path, maxBytes) => readCapped(createReadStream(path), maxBytes, new AbortController().signal)],
  ['readCappedSync', readCappedSync],
])('%s', (_, read) => {
  test.each([1, 65_536, 65_537, 600_000])('reads %i bytes at or below the limit, and none above it', async (size) => {
    const bytes = randomBytes(size);
    const path = `${folderWith({ file: bytes })}/file`;
    expect(bytes.equals(await read(path, size))).toBe(true);
    expect(bytes.equals(await read(path, 2 * size))).toBe(true);
    expect(await read(path, size - 1)).toBeUndefined();
  });

  test('an empty file fits a limit of zero', async () => {
    expect(await read(`${folderWith({ file: '' })}/file`, 0)).toHaveLength(0);
  });
});
