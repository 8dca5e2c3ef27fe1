import { expect, test, vi } from 'vitest';
import { Controller } from '../../src/tui/controller.ts';
import { KEYMAP } from '../../src/tui/model/keymap.ts';
import { aView } from './builders.ts';

test.each([
  ['j', ['j']],
  ['🚀', ['🚀']],
  ['jj\r\t\x7f\x04', ['j', 'j', 'enter', 'tab', 'backspace', 'ctrl-d']],
  ['\x1b[A\x1bOB\x1b[1;5C', ['up', 'down', 'right']],
  ['\x1b[5~\x1b[6~\x1b[H\x1b[4~\x1b[Z', ['pageup', 'pagedown', 'home', 'end', 'backtab']],
  ['\x1b', ['escape']],
  ['\x1bq', ['escape', 'q']],
  ['\x1b\x1b', ['escape', 'escape']],
  // F3 and F4 end in R and S, and a terminal's reports in R or y.
  ['\x1bOR\x1bOS\x1b[12;40R\x1b[?2026;2$y', []],
  ['\x1b[200~Sy\r\x1b[201~', [{ pasted: 'Sy\r' }]],
])('the chunk %j is %j', (chunk, inputs) => {
  const press = vi.spyOn(Controller.prototype, 'press').mockImplementation(() => {});
  aView([]).send(chunk);
  expect(press.mock.calls.flat()).toEqual(inputs);
  press.mockRestore();
});

test.each(['list', 'job', 'page'])('no key has two meanings in the %s screen', (screen) => {
  const bindings = Object.values(KEYMAP).flat();
  const keys = bindings
    .filter(({ on }) => on?.includes(screen) ?? true)
    .flatMap(({ keys, aliases = [] }) => [...keys, ...aliases]);
  expect(keys).toEqual([...new Set(keys)]);
});
