import chalk from 'chalk';
import { renderToString } from 'ink';
import { createElement } from 'react';
import { expect, test } from 'vitest';
import { Styled } from '../../src/tui/components/text.tsx';
import { textOf } from '../../src/tui/pane/spans.ts';
import { styledLine } from '../../src/tui/scrollback/line-text.ts';
import { LIMITS, Scrollback } from '../../src/tui/scrollback/scrollback.ts';
import { logEvent } from './builders.ts';

chalk.level = 3;
const paint = (spans) => renderToString(createElement(Styled, { spans }));

function kept(events, limits, draw = paint) {
  const logs = new Scrollback(limits);
  for (const event of events) logs.apply(event);
  return Array.from({ length: logs.end - logs.first }, (_, at) => draw(styledLine(logs.at(logs.first + at))));
}

test.each([
  [
    'theme colours',
    '\x1b[1;91ma\x1b[22;44mb\x1b[mc',
    '\x1b[1m\x1b[91ma\x1b[39m\x1b[22m\x1b[44m\x1b[91mb\x1b[39m\x1b[49mc',
  ],
  ['the palette', '\x1b[38;5;208ma', '\x1b[38;5;208ma\x1b[39m'],
  ['true colour with colons', '\x1b[48:2::1:2:3ma', '\x1b[48;2;1;2;3ma\x1b[49m'],
  ["an underline's colour", '\x1b[58;5;1ma', 'a'],
  ['hidden and blinking text', '\x1b[8;5ma', 'a'],
  ['moves, clears and modes', '\x1b[2J\x1b[Ha\x1b[?1049l\x1bc\x1b(0\x1b7b', 'ab'],
  ['a title, a link and a device string', '\x1b]0;t\x07\x1b]8;;x\x1b\\a\x1b]8;;\x1b\\\x1bPq\x1b\\', 'a'],
  ['an escape that never ends', 'a\x1b]52;c;abc', 'a'],
  ['other controls', 'a\x07\x00\x0e\u009b\u202eb', 'ab'],
  ['tabs', 'a\t日本\tb', 'a       日本    b'],
  ['CRLF', 'a\r', 'a'],
  ['redraws', '1%\r\x1b[32m50%\r99%\r\x1b[K', '\x1b[32m99%\x1b[39m'],
  ['invalid UTF-8', Buffer.from([0x61, 0xff, 0xc3]), 'a\ufffd\ufffd'],
])('reads %s', (_, line, expected) => {
  expect(kept([logEvent([line])])).toEqual([expected]);
});

test('a colour lasts over the lines of its own container only', () => {
  const lines = kept([logEvent(['\x1b[31ma']), logEvent(['b'], { container: 'other' }), logEvent(['c\x1b[0m', 'd'])]);
  expect(lines).toEqual(['\x1b[31ma\x1b[39m', 'b', '\x1b[31mc\x1b[39m', 'd']);
});

test('is bounded in lines and in bytes', () => {
  const events = [logEvent(['a', 'b']), logEvent(['c', 'd', 'e'])];
  expect(kept(events, { ...LIMITS, lines: 2 })).toEqual(['d', 'e']);
  expect(kept(events, { ...LIMITS, bytes: 100 })).toEqual(['c', 'd', 'e']);
});

test('a line of 40 MB pushes no other out, and a progress bar of that length shows its end', () => {
  const huge = Buffer.alloc(40 << 20, 'x');
  const [before, long, bar] = kept(
    [logEvent(['before', huge, Buffer.concat([huge, Buffer.from('\r100%')])])],
    LIMITS,
    textOf,
  );
  expect([before, bar]).toEqual(['before', '100%']);
  expect(long).toMatch(/^x{16384}.* … 1,032,\d{3} more bytes/);
});

test('keeps its own copy of the bytes', () => {
  const event = logEvent(['a']);
  const logs = new Scrollback();
  logs.apply(event);
  event.lines.bytes.fill('z');
  expect(paint(styledLine(logs.at(0)))).toBe('a');
});
