import chalk from 'chalk';
import { expect, test } from 'vitest';
import { STATE_COLORS } from '../../src/output/state-colors.ts';
import { STATES } from '../../src/state/report.ts';
import { stateLabel } from '../../src/tui/theme.ts';
import { ago, aPod, aQueue, aReport, aView, flushPromises } from './builders.ts';
import { queued, stuck, training } from './examples.ts';

const names = (view) => view.lines().flatMap((line) => /^ [▸ ] ([a-z]\S*) +\S [a-z]+/.exec(line)?.[1] ?? []);
const selected = (view) => /▸ (\S+)/.exec(view.text())?.[1];

test('shows each Job with why it waits, and the selected one in full', () => {
  expect(aView([training, queued, stuck]).text()).toMatchInlineSnapshot(`
    " kjob  prod / ml                                   1 running  1 queued  1 stuck
       NAME      STATE      QUEUE   PODS  AGE    WHY
     ▸ report    ! stuck            0/1   40s    secret "db" not found
       train-7b  ● running  gpu     3/4   52m    pod 2 is pulling its image
       eval      ○ queued   gpu #2  0/1   3m     1 more nvidia.com/gpu needed in f…
    ─ report ──────────────────────────────────────────────── 1 of 3, by attention ─
     secret "db" not found
     → Create the Secret.
     enter open  / filter  o order  space mark  H hide failed        ? help  q quit"
  `);
});

test.each(STATES)('a %s Job has the colour that list gives it', (state) => {
  const view = aView([aReport('job', { state })], { open: 'job' });
  expect(view.frame()).toContain(chalk[STATE_COLORS[state]](`  ${stateLabel(state)}`).replace(/.\[39m$/, ''));
});

test('names the namespaces when it shows all, and filters by them only then', () => {
  const view = aView([aReport('a'), aReport('b', { namespace: 'web' })], { title: { namespace: undefined } });
  view.type('/web\r');
  expect(view.text()).toMatch(/all namespaces[^]*NAMESPACE +NAME.*\n ▸ web +b .*\n─/);
  const single = aView([aReport('ml-a'), aReport('b')]);
  single.type('/ml\r');
  expect(names(single)).toEqual(['ml-a']);
});

test('puts first what is stuck, then all that is active, and then the latest failures', () => {
  const view = aView([
    aReport('done', { state: 'succeeded' }),
    aReport('old-failure', { state: 'failed', finishedAt: ago(7200) }),
    aReport('second', { state: 'queued', queue: aQueue({ position: 2 }) }),
    aReport('up-next', { state: 'queued', queue: aQueue({ position: 1 }) }),
    aReport('fine'),
    aReport('new-failure', { state: 'failed', finishedAt: ago(60) }),
    aReport('one-stuck', { pods: [aPod('p', { stuck: true })] }),
  ]);
  expect(names(view)).toEqual(['one-stuck', 'fine', 'up-next', 'second', 'new-failure', 'old-failure', 'done']);
});

test('H hides the failures so far, but not later ones, and not from a filter', () => {
  const failed = (name) => aReport(name, { state: 'failed' });
  const view = aView([aReport('fine'), failed('a'), failed('b')]);
  view.type('H');
  view.source.report(failed('later'));
  expect(names(view)).toEqual(['fine', 'later']);
  expect(view.text()).toContain('2 hidden');
  view.type('/failed\r');
  expect(names(view)).toEqual(['a', 'b', 'later']);
  view.type('\x1bH');
  expect(names(view)).toHaveLength(4);
});

test('shows the last line of a failed Job, read once and only when its row is on the screen', async () => {
  const fields = { state: 'failed', reason: 'Error', exitCode: 1, culprit: { pod: 'p', container: 'main' } };
  const reads = [];
  const lastWords = async ({ name }) => (reads.push(name), `KeyError in ${name}`);
  const reports = Array.from({ length: 30 }, (_, index) => aReport(`exp-${index}`, fields));
  const view = aView(reports, { height: 7, source: { lastWords } });
  await flushPromises();
  view.type('j');
  await flushPromises();
  expect(view.text()).toMatch(/exp-3 .* exit 1: KeyError in exp-3/);
  expect(reads).toEqual(['exp-0', 'exp-1', 'exp-2', 'exp-3']);
});

test('has a column for the GPUs of all pods', () => {
  const view = aView([aReport('train', { requests: { gpus: 2 }, counts: { parallelism: 4 } })]);
  expect(view.text()).toMatch(/GPU +PODS.*\n.* 8 +0\/4/);
});

test('o goes through the orders', () => {
  const view = aView([
    aReport('run-10', { createdAt: ago(1), queue: aQueue({ name: 'b' }) }),
    aReport('run-9', { createdAt: ago(2) }),
    aReport('z', { createdAt: ago(3), state: 'stuck', queue: aQueue({ name: 'a' }) }),
  ]);
  const orders = [1, 2, 3, 4].map(() => (view.type('o'), names(view).join(' ')));
  expect(orders).toEqual(['run-10 run-9 z', 'run-9 run-10 z', 'z run-10 run-9', 'z run-10 run-9']);
});

test('the selection stays on its Job as rows come and go, and on its row when the Job goes', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => aReport(name));
  const view = aView([a, b, c]);
  view.type('j');
  view.source.report(stuck);
  expect(selected(view)).toBe('b');
  view.source.remove(a);
  expect(selected(view)).toBe('b');
  view.source.remove(b);
  expect(selected(view)).toBe('c');
});

test('an untouched selection takes the top row while the first reports come, and then stays', () => {
  const view = aView([aReport('b')]);
  view.source.report(aReport('a'));
  expect(selected(view)).toBe('a');
  view.source.time += 5000;
  view.source.report(stuck);
  expect(selected(view)).toBe('a');
});

test('scrolls to keep the selection on screen', () => {
  const view = aView(Array.from({ length: 5000 }, (_, index) => aReport(`job-${index}`)));
  const after = (keys) => (view.type(keys), selected(view));
  expect(['G', 'k', 'g', '\x1b[6~', '\x1b[A'].map(after)).toEqual([
    'job-4999',
    'job-4998',
    'job-0',
    'job-16',
    'job-15',
  ]);
  expect(view.text()).toContain('16 of 5000');
});

test('the filter takes every word, in any column, and Esc clears it', () => {
  const view = aView([training, queued, stuck]);
  view.type('/gpu queq\x7f\r');
  expect(names(view)).toEqual(['eval']);
  view.type('/(*\r');
  expect(view.text()).toContain('No Job matches "(*".');
  view.type('\x1b');
  expect(names(view)).toHaveLength(3);
});

test('a lost connection shows with the age of the data, until it is back', () => {
  const view = aView([training]);
  view.source.sink({ type: 'contact', lost: true, since: view.source.time - 72_000, message: 'reset' });
  expect(view.lines()[0]).toBe(' Connection lost, retrying. This data is 1m12s old. reset');
  view.source.sink({ type: 'contact', lost: false, since: 0, message: '' });
  expect(view.lines()[0]).toContain('kjob');
});

test('a notice shows until a key or some time passes, and m brings it back', () => {
  const view = aView([training]);
  view.source.sink({ type: 'notice', job: training, message: 'first' });
  expect(view.lines().at(-2)).toBe(' train-7b: first');
  view.type('j');
  expect(view.text()).not.toContain('first');
  view.source.sink({ type: 'error', job: null, message: 'second' });
  expect(view.lines().at(-2)).toBe(' Error: second');
  view.wait(61);
  expect(view.text()).not.toContain('second');
  view.type('m');
  expect(view.text()).toMatch(/second\n.*first/);
});
