import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeNewLogFile } from '../../src/tui/scrollback/save.ts';
import { anOrigin, aReport, aView, logEvent } from './builders.ts';

const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `line ${from + at}`);

/** A view with a title and four rows of logs. */
function logView(lines, options) {
  const view = aView([aReport('job')], { open: 'job', width: 60, height: 7, ...options });
  if (lines) view.source.log(logEvent(lines));
  const logs = () =>
    view
      .lines()
      .slice(2, 6)
      .map((line) => line.slice(1))
      .filter(Boolean);
  return { ...view, logs, title: () => view.lines()[1], after: (keys) => (view.type(keys), logs()) };
}

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'kjob-view-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('follows until it is scrolled up, and again once it is back at the end', () => {
  const view = logView(numbered(1, 20));
  expect(view.after('kk')).toEqual(numbered(15, 18));
  view.source.log(logEvent(numbered(21, 22)));
  expect(view.logs()).toEqual(numbered(15, 18));
  expect(view.title()).toContain('paused, 4 more below');
  view.type('jjjj');
  view.source.log(logEvent(['line 23']));
  expect(view.logs()).toEqual(numbered(20, 23));
  expect(view.after('g')).toEqual(numbered(1, 4));
  expect(view.after('f')).toEqual(numbered(20, 23));
});

test('search goes to the latest match, and n and N go round', () => {
  const view = logView(['Error one', ...numbered(1, 20), '\x1b[31mer\x1b[0mror two', ...numbered(21, 40)]);
  expect(view.after('/error\r')).toContain('error two');
  // eslint-disable-next-line no-control-regex -- the matches are in inverse video
  const inverse = /\x1b\[7m.*?\x1b\[27m/g;
  const marked = view.frame().match(inverse).map(stripVTControlCharacters);
  expect(marked).toEqual(['er', 'ror']);
  expect(view.after('N')).toContain('Error one');
  expect(view.after('N')).toContain('error two');
  expect(view.after('n')).toContain('Error one');
  view.type('/ERROR\r');
  expect(view.title()).toContain('/ERROR not found');
});

test('search scrolls sideways or down to a match far into a line', () => {
  const lines = [`${'x'.repeat(900)}needle${'x'.repeat(900)}`, ...numbered(1, 9)];
  expect(logView(lines).after('/needle\r')[0]).toContain('needle');
  expect(logView(lines).after('w/needle\r').join('')).toContain('needle');
});

test.each(['&line 1\r', '/line 1\r&'])('%j hides the other lines, new ones too', (keys) => {
  const view = logView(numbered(1, 10));
  view.type(keys);
  view.source.log(logEvent(['other', 'line 11']));
  expect(view.logs()).toEqual(['line 1', 'line 10', 'line 11']);
  expect(view.after('\x1b')).toContain('other');
});

test('wraps between wide characters, and scrolls through a line that is taller than the window', () => {
  const view = logView(['一二三四五六七八九十', 'end'], { width: 6 });
  expect(view.logs()).toEqual(['一二…', 'end']);
  expect(view.after('w')).toEqual(['五六', '七八', '九十', 'end']);
  expect(view.after('k')).toEqual(['三四', '五六', '七八', '九十']);
});

test('t shows the times', () => {
  expect(logView(['hello']).after('t')[0]).toMatch(/^\d\d:\d\d:07 hello$/);
});

test('keeps each attempt under a heading, with its gaps, and Tab shows one', () => {
  const view = logView(['first try']);
  const origin = anOrigin({ pod: 'job-bbbbb' });
  view.source.log({ type: 'gap', origin: anOrigin(), message: 'lines may be missing' });
  view.source.log({ type: 'logStart', origin, concurrent: false });
  view.source.log(logEvent(['second try'], origin));
  expect(view.logs()).toEqual(['first try', '! lines may be missing', '── job-bbbbb/main ──', 'second try']);
  expect(view.after('\t\t')).toEqual(['── job-bbbbb/main ──', 'second try']);
  expect(view.after('\t')).toHaveLength(4);
});

test('reports pods that were never seen', () => {
  const view = logView();
  view.source.log({ type: 'gap', origin: null, message: '2 pods are gone' });
  expect(view.after('\t')).toEqual(['! 2 pods are gone']);
});

test('a progress bar redraws in place, and the whole line replaces it', () => {
  const view = logView(['start']);
  for (const text of ['10%', '10%\r55%'])
    view.source.log({ type: 'logPreview', origin: anOrigin(), text: Buffer.from(text) });
  expect(view.logs()).toEqual(['start', '55%']);
  view.source.log(logEvent(['10%\r55%\r100%']));
  expect(view.logs()).toEqual(['start', '100%']);
});

test('a first line that was previewed before its heading shows once', () => {
  const view = logView();
  view.source.log({ type: 'logPreview', origin: anOrigin(), text: Buffer.from('5%') });
  view.source.log({ type: 'logStart', origin: anOrigin(), concurrent: false });
  view.source.log(logEvent(['5%\r100%']));
  expect(view.logs()).toEqual(['── job-aaaaa/main ──', '100%']);
});

test('the last progress of a killed pod stays above the logs of its retry', () => {
  const view = logView();
  const [first, second] = ['job-0-aaaaa', 'job-0-bbbbb'].map((pod) => anOrigin({ pod, index: 0 }));
  view.source.log({ type: 'logStart', origin: first, concurrent: true });
  view.source.log({ type: 'logPreview', origin: first, text: Buffer.from('55%') });
  view.source.log({ type: 'logStart', origin: second, concurrent: true });
  view.source.log(logEvent(['resumed'], second));
  expect(view.logs()).toEqual(['0 │ 55%', '0 │ ── job-0-bbbbb/main ──', '0 │ resumed']);
});

test('search finds one line in a large batch, after an escape that never ends', () => {
  const view = logView([...numbered(1, 500), '\x1b]0;title', 'nee\x1b[1mdle', ...numbered(1, 500)]);
  view.source.log(logEvent(numbered(1, 500)));
  expect(view.after('&needle')).toEqual(['needle']);
});

test('a shorter search finds what a longer one did not', () => {
  const view = logView(['err', 'fine']);
  expect(view.after('&error')).toEqual(['No line matches.']);
  expect(view.after('\x7f\x7f')).toEqual(['err']);
});

test('says when it dropped old lines, also under a paused view', () => {
  const view = logView(numbered(1, 10));
  view.type('g');
  view.source.log(logEvent(numbered(11, 51_234)));
  view.resize(80, 7);
  expect(view.title()).toContain('1,234 older lines dropped');
  expect(view.logs()[0]).toBe('line 1235');
});

test('Ctrl-S saves the exact bytes beside a file of the same name', async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'job.log'), 'mine');
  const odd = Buffer.from([0xff, 0x1b, 0x5b, 0x6d, 0x0d]);
  const view = logView(['one', odd], { folder, width: 200 });
  view.type('\x13');
  await vi.waitFor(() => expect(view.text()).toContain('Saved 2 lines to'));
  expect(readFileSync(join(folder, 'job.log'), 'utf8')).toBe('mine');
  expect(readFileSync(join(folder, 'job.2.log'), 'latin1')).toBe(`one\n${odd.toString('latin1')}\n`);

  view.source.log(logEvent(['two'], { pod: 'job-bbbbb' }));
  view.type('\x13');
  await vi.waitFor(() => expect(view.text()).toContain('Saved 3 lines to'));
  expect(readFileSync(join(folder, 'job.3.log'), 'utf8')).toMatch(
    /^\[job-aaaaa\/main] one\n[^]*\[job-bbbbb\/main] two\n$/,
  );
});

test.each([
  ['../up', '___up.log'],
  ['-rf', '_rf.log'],
  ['nul', '_nul.log'],
  ['', '_.log'],
])('the logs of %j are saved as %s', async (name, file) => {
  const folder = temporaryFolder();
  await writeNewLogFile(folder, name, Buffer.from('x'));
  expect(readdirSync(folder)).toEqual([file]);
});

test('a folder that cannot be written is an error with a next step', async () => {
  const view = logView(['one'], { folder: join(temporaryFolder(), 'absent'), width: 200 });
  view.type('\x13');
  await vi.waitFor(() => expect(view.text()).toMatch(/Error: cannot write .*ENOENT.*--log-dir/));
});
