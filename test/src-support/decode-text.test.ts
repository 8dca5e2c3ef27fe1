import { expect, test } from 'vitest';
import { decodeText } from '../../src/support/decode-text.ts';

const TEXT = 'name: Zoë 😀\r\nkind: Job\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16 LE with a mark', utf16(`\ufeff${TEXT}`)],
  ['UTF-16 BE with a mark', utf16(`\ufeff${TEXT}`).swap16()],
  ['UTF-8 with two marks', Buffer.from(`\ufeff\ufeff${TEXT}`)],
])('reads %s', (_, bytes) => {
  expect(decodeText(bytes, 'f')).toBe(TEXT);
});

test('a replacement character that the file really has is kept', () => {
  expect(decodeText(Buffer.from('a\ufffd'), 'f')).toBe('a\ufffd');
});

test('an empty file is empty text', () => {
  expect(decodeText(Buffer.alloc(0), 'f')).toBe('');
});

test.each([
  [Buffer.from('a\nZoë\n', 'latin1'), 'f, line 2: not valid UTF-8'],
  [Buffer.from('some text\n\0'), 'f, line 2: a NUL byte'],
  [utf16('\ufeffa\n\ud83d!'), 'f, line 2: not valid UTF-16'],
  [utf16('\ufeffab').subarray(0, 5), 'f, line 1: not valid UTF-16LE'],
  [utf16('\ufeffa\n\ud83d').swap16(), 'f, line 2: not valid UTF-16BE'],
  [utf16(TEXT), 'UTF-16 without a byte-order mark'],
  [utf16(TEXT).swap16(), 'UTF-16 without a byte-order mark'],
  [utf16('ASCII only'), 'UTF-16 without a byte-order mark'],
  [Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0]), 'not text'],
])('refuses %o', (bytes, message) => {
  expect(() => decodeText(bytes, 'f')).toThrow(message);
});
