import * as fc from 'fast-check';
import { readdirSync } from 'node:fs';
import { Writable } from 'node:stream';
import { expect, onTestFinished, vi } from 'vitest';
import { Console } from '../../src/output/console.ts';
import { Spool } from '../../src/output/spool.ts';
import { SpoolingWriter } from '../../src/output/spooling-writer.ts';
import { Interruption } from '../../src/support/host.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

/** A reader that takes nothing until it is resumed. */
class StalledReader extends Writable {
  text = '';
  #held: (() => void) | undefined;
  #isStalled = true;

  constructor() {
    super({ highWaterMark: 16 });
  }

  override _write(chunk, _encoding, done) {
    this.text += chunk;
    if (this.#isStalled) this.#held = done;
    else done();
  }

  resume() {
    this.#isStalled = false;
    this.#held?.();
  }
}

function useTempFolder(folder) {
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, folder);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const LINES = Array.from({ length: 1000 }, (_, number) => `line ${number}\n`);

function writeAll(writer) {
  const progress = { lines: 0 };
  void (async () => {
    for (const line of LINES) await Promise.resolve(writer.write(line)).then(() => progress.lines++);
  })();
  return progress;
}

test('a stalled reader blocks no writer, gets all in order, and the spool has no name', async ({ clock, sandbox }) => {
  useTempFolder(sandbox.dir);
  const before = readdirSync(sandbox.dir);
  const reader = new StalledReader();
  const writer = new SpoolingWriter(reader, clock);
  const progress = writeAll(writer);
  await clock.advance(2 * SECOND);
  expect([progress.lines, writer.isSpooling, readdirSync(sandbox.dir)]).toEqual([1000, true, before]);
  expect(reader.writableLength).toBeLessThan(32);
  const onFlushed = vi.fn();
  void writer.flush().then(onFlushed);
  await clock.advance(SECOND);
  expect(onFlushed).not.toHaveBeenCalled();
  reader.resume();
  await clock.until(() => onFlushed.mock.calls.length);
  expect(reader.text).toBe(LINES.join(''));
});

test.for(['is full', 'cannot be created'])('writers are blocked where the spool %s', async (fault, { clock }) => {
  if (fault === 'cannot be created') useTempFolder('/nonexistent/folder');
  const reader = new StalledReader();
  const progress = writeAll(new SpoolingWriter(reader, clock, new Spool(1000)));
  await clock.advance(2 * SECOND);
  expect(progress.lines).toBeLessThan(fault === 'is full' ? 150 : 5);
  reader.resume();
  await clock.until(() => progress.lines === 1000);
  expect(reader.text).toBe(LINES.join(''));
});

test('a reader that keeps up never touches the disk', async ({ clock }) => {
  const spool = new Spool();
  const push = vi.spyOn(spool, 'push');
  const reader = new Writable({ highWaterMark: 1, write: (_chunk, _encoding, done) => void clock.setTimer(10, done) });
  const writer = new SpoolingWriter(reader, clock, spool);
  for (let writes = 0; writes < 50; writes++) await Promise.all([writer.write('line\n'), clock.advance(50)]);
  expect(push).not.toHaveBeenCalled();
});

test('nothing comes between the chunks of an iterable, which is read only as there is room', async ({ clock }) => {
  const reader = new StalledReader();
  const writer = new SpoolingWriter(reader, clock, new Spool(100));
  const chunks = LINES.values();
  void writer.write(chunks);
  void writer.write('other\n');
  await clock.advance(2 * SECOND);
  expect(reader.writableLength).toBeLessThan(32);
  reader.resume();
  await clock.until(() => !writer.hasBacklog);
  expect(reader.text).toBe(`${LINES.join('')}other\n`);
});

test('the spool is a queue, however it wraps around', async () => {
  const steps = fc.array(fc.option(fc.string({ maxLength: 20 })), { maxLength: 60, size: 'max' });
  const property = fc.property(steps, (pushes) => {
    const spool = new Spool(32);
    let [pushed, shifted] = ['', ''];
    for (const text of pushes) {
      if (text === null) shifted += spool.shift() ?? '';
      else if (spool.push(Buffer.from(text))) pushed += text;
      else expect(spool.size + text.length).toBeGreaterThan(32);
    }
    while (spool.size > 0) shifted += spool.shift();
    spool.clear();
    expect(shifted).toBe(pushed);
  });
  await fc.assert(property, { seed: 5 });
});

test('Ctrl-C drops the spool at the end of a line, says so, and lets the last event through', async ({ clock }) => {
  const [stdout, stderr, interrupt] = [new StalledReader(), new StalledReader(), new AbortController()];
  const console = new Console(
    { stdout, stderr, env: {}, clock, signal: interrupt.signal },
    { quiet: true, color: 'never' },
  );
  void console.write('a line that the reader is in ');
  await clock.advance(2 * SECOND);
  void console.write('the middle of\ndropped\n');
  interrupt.abort(new Interruption('interrupted', 130));
  void console.write('end\n');
  stdout.resume();
  await console.close();
  expect(stdout.text).toBe('a line that the reader is in the middle of\nend\n');
  expect(stderr.text).toMatch(/the end of the output is missing/);
});
