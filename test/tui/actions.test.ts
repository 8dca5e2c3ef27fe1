import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/support/errors.ts';
import { aController, aPod, aReport, aView, FakeSource, flushPromises } from './builders.ts';
import { stuck } from './examples.ts';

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
    ...'abcdefghijklmnopqrstuvwxyzACGHNOQY/&?:*0 ',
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

test('one question covers the marked Jobs, and a refusal does not stop the others', async () => {
  const view = aView(['a', 'b', 'c', 'd'].map((name) => aReport(name)));
  const remove = view.source.delete;
  view.source.delete = (job) => (job.name === 'a' ? Promise.reject(new UserError('refused')) : remove(job));
  view.type('  j \x04');
  expect(view.text()).toContain('Delete 3 Jobs in ml (a, b and d)?');
  view.type('y');
  await flushPromises();
  expect(view.source.calls).toEqual(['delete uid-b', 'delete uid-d']);
  expect(view.text()).toContain('Error: deleted 2 of 3 Jobs. job/a: refused');
  expect(view.text()).not.toContain('marked');
});

test.each([
  [
    ['running', 'suspended', 'failed', 'queued'],
    ['suspend uid-0', 'suspend uid-3'],
  ],
  [
    ['suspended', 'succeeded', 'suspended'],
    ['resume uid-0', 'resume uid-2'],
  ],
  [['failed', 'succeeded'], []],
])('S on all of %j does %j', async (states, calls) => {
  const view = aView(states.map((state, index) => aReport(`${index}`, { state })));
  view.type('*Sy');
  await flushPromises();
  expect(view.source.calls.toSorted()).toEqual(calls);
});

test('marks outlast a no and go with Esc, and do not count in an open Job', () => {
  const view = aView([aReport('a'), aReport('b')]);
  view.type(' \x04n');
  expect(view.text()).toContain('1 marked');
  view.type('\r\x04y\x1b');
  expect(view.source.calls).toEqual(['delete uid-b']);
  view.type('\x1b');
  expect(view.text()).not.toContain('marked');
});

test('s lends the terminal to a shell in the pod that Tab chose, or else in the first that runs', async () => {
  const prepareShell = async (job, pod) => async () => void view.source.calls.push(`shell ${pod}`);
  const pods = ['Pending', 'Running', 'Running'].map((phase, index) => aPod(`p${index}`, { phase, index }));
  const view = aView([aReport('train', { pods })], { open: 'train', source: { prepareShell } });
  for (const keys of ['ss', '\t\t\ts', '\t\ts']) {
    view.type(keys);
    await flushPromises();
  }
  expect([view.source.calls, view.effects]).toEqual([
    ['shell p1', 'shell p2'],
    ['lend', 'lend'],
  ]);
  expect(view.text()).toContain('Pod p0 is not running');
});

test('p forwards ports until the next p, on any screen', async () => {
  const forwardPorts = (job, { ports, onListening }, signal) => {
    onListening(ports.map((port) => ({ url: `http://127.0.0.1:${port}`, remote: port })));
    return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  };
  const view = aView([aReport('lab')], { source: { forwardPorts } });
  view.type('p8888 6006\r\r');
  expect(view.text()).toMatch(/Ports +http:..127.0.0.1:8888 → 8888 · http:..127.0.0.1:6006 → 6006/);
  view.type('\x1bp');
  await flushPromises();
  expect(view.text()).toMatch(/Stopped forwarding to job\/lab$/m);
  expect(view.text()).not.toContain('8888');
});
