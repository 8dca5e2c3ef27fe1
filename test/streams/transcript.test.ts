import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { countLines, Transcript } from '../../src/streams/attach/transcript.ts';
import { DetachKeys } from '../../src/streams/terminal/detach-keys.ts';
import { TerminalModes } from '../../src/streams/terminal/modes.ts';

const OPTIONS = { live: '', linesBefore: 0, isFinal: false, maxLines: Infinity };

/** What the runtime has logged once this much was printed. */
const logOf = (printed) => printed.slice(0, printed.lastIndexOf('\n') + 1).replaceAll('\r\n', '\n');

test('wherever attaches and cuts fall between lines, each line shows once', () => {
  const offsets = fc.array(fc.nat(30), { minLength: 10, maxLength: 10 });
  const property = fc.property(offsets, (unsorted) => {
    const printedUpTo = (count) => Array.from({ length: count }, (_, line) => `line ${line}.\r\n`).join('');
    const marks = unsorted.toSorted((a, b) => a - b).map((count) => printedUpTo(count).length);
    const all = printedUpTo(30);
    const transcript = new Transcript();
    let shown = '';
    for (const [before, attached, logRead, heldUntil, cut] of [marks.slice(0, 5), marks.slice(5)]) {
      const live = all.slice(attached, heldUntil);
      const linesBefore = countLines(all.slice(0, before));
      shown += transcript.catchUp(logOf(all.slice(0, logRead)), { ...OPTIONS, live, linesBefore }).text;
      shown += transcript.addLive(live) + transcript.addLive(all.slice(heldUntil, cut));
    }
    shown += transcript.catchUp(logOf(all), { ...OPTIONS, isFinal: true }).text;
    expect(shown).toBe(all);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.for([
  [
    'an equal line from before the attach is not taken for the live one',
    '',
    'tick\n',
    { live: 'tick\r\n', linesBefore: 1 },
    'tick\r\ntick\r\n',
  ],
  ['the start of a line comes from the log', '', 'one two\n', { live: 'two\r\n$ ' }, 'one two\r\n$ '],
  ['a prompt is not shown again with its line', '$ ', '$ ls\nfile\n', {}, 'ls\r\nfile\r\n'],
  ['a last line without a line feed', 'a\r\n5', 'a\n50%', { isFinal: true }, '0%'],
  ['a log that lags behind', 'a\r\nb\r\nc', 'a\n', { isFinal: true }, ''],
  ['a rotated log', 'a\r\nb\r\nc\r\n', 'b\nc\nd\n', {}, 'd\r\n'],
  ['an old query, which the terminal would answer', '', '$ \x1b[6nls\n', {}, '$ ls\r\n'],
  ['only the last lines', '', 'a\nb\nc\n', { maxLines: 2 }, 'b\r\nc\r\n'],
])('%s', ([, shown, log, options, expected]) => {
  const transcript = new Transcript();
  transcript.addLive(shown);
  const { text, hasGap } = transcript.catchUp(log, { ...OPTIONS, ...options });
  expect([text + transcript.addLive(options.live ?? ''), hasGap]).toEqual([expected, false]);
});

test('a log that was rotated past all that was shown is a gap', () => {
  const transcript = new Transcript();
  transcript.addLive('a\r\nb\r\n');
  expect(transcript.catchUp('x\ny\nz\n', OPTIONS)).toMatchObject({ text: 'x\r\ny\r\nz\r\n', hasGap: true });
});

test('Ctrl-P reaches the program unless Ctrl-Q follows', () => {
  const reader = new DetachKeys();
  const read = ['a\x10', '\x10', 'b\x11\x10', '\x11c'].map((typed) => reader.read(Buffer.from(typed)));
  expect(read.map(({ keys, detaches }) => `${keys}${detaches ? ' detach' : ''}`)).toEqual([
    'a',
    '\x10',
    '\x10b\x11',
    ' detach',
  ]);
});

test('only the modes that a program left on are undone', () => {
  const modes = new TerminalModes();
  for (const text of ['\x1b[?10', '49h\x1b[?25l\x1b[?1000;2004h\x1b[31m', '\x1b[?2004l\x1b[m']) modes.observe(text);
  expect([modes.takeUndo(), modes.takeUndo()]).toEqual(['\x1b[?1000l\x1b[?25h\x1b[?1049l', '']);
});
