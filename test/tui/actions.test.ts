import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/support/errors.ts';
import { aController, aReport, aView, FakeSource } from './builders.ts';
import { stuck } from './examples.ts';

const flushPromises = () => new Promise(setImmediate);

test.each([
  ['S', {}, 'Suspend job/train in ml?', 'suspend uid-train'],
  ['S', { state: 'suspended' }, 'Resume job/train in ml?', 'resume uid-train'],
  ['S', { state: 'failed', exitCode: 126, exitCodeSource: 'kjob' }, 'Resume job/train in ml?', 'resume uid-train'],
  ['\x04', {}, 'Delete job/train in ml?', 'delete uid-train'],
  ['R', { state: 'failed' }, 'Run job/train in ml again?', 'runAgain uid-train'],
])('%j on %j asks "%s"', (key, fields, question, call) => {
  const view = aView([aReport('train', fields)]);
  view.type(key);
  expect(view.text()).toContain(question);
  expect(view.source.calls).toEqual([]);
  view.type('y');
  expect(view.source.calls).toEqual([call]);
});

test.each(['n', '\r', '\x1b', ' ', '\x04', 'q', '\x03', '\x1b[200~y\x1b[201~'])('%j does not confirm', (answer) => {
  const view = aView([aReport('train')]);
  view.type(`\x04${answer}`);
  expect(view.source.calls).toEqual([]);
});

test('no run of other keys changes anything', async () => {
  const others = fc.constantFrom(
    ...'abcdefghijklmnopqrstuvwxyzACGNY/&?:0 ',
    'enter',
    'tab',
    'escape',
    'ctrl-k',
    'ctrl-a',
    'ctrl-r',
  );
  const property = fc.property(fc.array(others, { maxLength: 40 }), (keys) => {
    const source = new FakeSource([aReport('train'), stuck]);
    const controller = aController(source);
    for (const key of keys) controller.press(key);
    controller.stop();
    expect(source.calls).toEqual([]);
  });
  await fc.assert(property, { seed: 5 });
});

test('the answer is about the Job that was asked about, whatever the list did meanwhile', () => {
  const train = aReport('train');
  const view = aView([train, aReport('zzz')]);
  view.type('\x04');
  view.source.remove(train);
  view.source.report({ ...train, uid: 'same-name' });
  view.type('y');
  expect(view.source.calls).toEqual(['delete uid-train']);
});

test('a Job that has ended is not suspended', () => {
  const view = aView([aReport('train', { state: 'succeeded' })]);
  view.type('S');
  expect(view.text()).toContain('job/train has ended');
});

test('a refusal shows with its next step', async () => {
  const view = aView([aReport('train')]);
  view.source.delete = () => Promise.reject(new UserError('may not delete Jobs', { nextStep: 'Ask for it.' }));
  view.type('\x04y');
  await flushPromises();
  expect(view.text()).toContain('Error: may not delete Jobs. Ask for it.');
});

test('running the open Job again opens the copy', async () => {
  const view = aView([aReport('train')], { open: 'train' });
  view.type('Ry');
  await flushPromises();
  view.source.report(aReport('train-2'));
  expect(view.lines()[0]).toContain(' train-2 ');
  expect(view.source.reads.at(-1).job.name).toBe('train-2');
});

test('q quits unless it is typed into a search, and Ctrl-C and Ctrl-Z work there too', () => {
  const view = aView([aReport('train')]);
  view.type('/q\x1a\x03\rq');
  expect(view.effects).toEqual(['stop', 'quit', 'quit']);
});
