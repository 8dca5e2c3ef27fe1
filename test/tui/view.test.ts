import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { openView } from '../../src/tui/view.tsx';
import { FakeSource } from './builders.ts';
import { training } from './examples.ts';

/** Opens the view on fake TTY streams. */
function opened(reports = [training]) {
  const stdin = Object.assign(new PassThrough(), {
    isTTY: true,
    setRawMode: (isRaw) => Object.assign(stdin, { isRaw }),
  });
  const stdout = Object.assign(new PassThrough(), { isTTY: true, columns: 80, rows: 24 });
  let written = '';
  stdout.on('data', (chunk) => (written += chunk));
  const interruption = new AbortController();
  const hooks = new Set();
  const hook = (listener) => (hooks.add(listener), () => hooks.delete(listener));
  const host = { stdin, stdout, stderr: stdout, signal: interruption.signal, onExit: hook, onStopRequest: hook };
  const source = new FakeSource(reports);
  const view = openView({ source, host, color: false, title: { namespace: 'ml' }, open: undefined });
  const isLast = (on, off) => written.lastIndexOf(on) > written.lastIndexOf(off);
  const modes = () => ({
    raw: stdin.isRaw,
    alternateScreen: isLast('[?1049h', '[?1049l'),
    hiddenCursor: isLast('[?25l', '[?25h'),
    noWrap: isLast('[?7l', '[?7h'),
    title: isLast('[22;2t', '[23;2t'),
    bracketedPaste: isLast('[?2004h', '[?2004l'),
  });
  const expectHeld = (held) =>
    vi.waitFor(() => expect(Object.entries(modes()).filter(([, on]) => on !== held)).toEqual([]));
  return { view, source, stdin, hooks, interruption, expectHeld, written: () => written };
}

test.each([
  ['q', ({ stdin }) => stdin.write('jq')],
  ['a signal', ({ interruption }) => interruption.abort()],
  ['close', ({ view }) => view.close()],
])('%s restores the terminal and leaves nothing behind', async (_, end) => {
  const scene = opened();
  await scene.expectHeld(true);
  end(scene);
  await scene.view.closed;
  await scene.expectHeld(false);
  expect([scene.hooks.size, scene.source.sink, scene.stdin.listenerCount('data')]).toEqual([0, undefined, 0]);
});

test('a frame that throws restores the terminal, then rejects', async () => {
  const { view, source, expectHeld } = opened();
  source.report({ ...training, counts: undefined });
  await expect(view.closed).rejects.toThrow(TypeError);
  await expectHeld(false);
});

test('keys after q in the same chunk do nothing', async () => {
  const { view, source, stdin } = opened();
  stdin.write('q\x04y');
  await view.closed;
  expect(source.calls).toEqual([]);
});

test('the terminal stays released until the last prompt is done, whether or not it fails', async () => {
  const { view, expectHeld, written } = opened();
  let finish;
  const slow = view.withTerminal(() => new Promise((resolve) => (finish = resolve)));
  await expect(view.withTerminal(() => Promise.reject(new Error('no')))).rejects.toThrow('no');
  await expectHeld(false);
  finish('token');
  expect(await slow).toBe('token');
  await expectHeld(true);
  expect(written().split('[?1049h').at(-1)).toContain('train-7b');
  view.close();
});

test('a view that is closed while the terminal is released does not acquire it again', async () => {
  const { view, expectHeld } = opened();
  await view.withTerminal(async () => view.close());
  await expectHeld(false);
});
