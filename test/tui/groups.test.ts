import { expect, test } from 'vitest';
import { ago, aReport, aView, flushPromises } from './builders.ts';
import { point } from './examples.ts';

const names = (view) => view.lines().flatMap((line) => /^[ *][▸ ] ([a-z]\S*) +\S [a-z]+/.exec(line)?.[1] ?? []);
const ended = (state, seconds) => ({ state, createdAt: ago(seconds), finishedAt: ago(seconds - 10) });
const nightly = (name, fields) => aReport(name, { owner: { kind: 'CronJob', name: 'nightly' }, ...fields });

const POINTS = [
  point(2, { result: '{"loss": 10, "note": "slow"}' }),
  point(10, { result: '{"loss": 0.000000123456789}' }),
  point(3, { state: 'failed', message: 'ran out of memory' }),
  point(4, { result: '{"loss": 9}' }),
];
const DAY = [
  ...POINTS,
  nightly('nightly-1', ended('failed', 90_000)),
  nightly('nightly-2', ended('succeeded', 3600)),
  aReport('ranks', { kind: 'JobSet', counts: { parallelism: 2, running: 2 } }),
  aReport('ranks-node-0', { owner: { kind: 'JobSet', name: 'ranks' } }),
];

test("a sweep, a JobSet and a CronJob's runs are one row each", () => {
  expect(aView(DAY, { width: 90 }).text()).toMatchInlineSnapshot(`
    " kjob  prod / ml                                              1 running  2 failed  4 done
       NAME             STATE        PODS  DONE  AGE    WHY
     ▸ jobset/ranks     ● running    2/2         3m
       sweep/tune       ✗ failed           3/12  3m     1 failed, 3 succeeded
       cronjob/nightly  ✓ succeeded              1h     1 failed, 1 succeeded
    ─ jobset/ranks ──────────────────────────────────────────────────── 1 of 3, by attention ─
     enter open  / filter  o order  space mark  H hide failed  s shell         ? help  q quit"
  `);
});

test('Enter lists a group, Esc returns to its row, and u or a filter unfolds', () => {
  const view = aView(DAY);
  view.type('G\r');
  expect(names(view)).toEqual(['nightly-1', 'nightly-2']);
  view.type('\x1b');
  expect(view.text()).toContain('▸ cronjob/nightly');
  view.type('/node\r');
  expect(names(view)).toEqual(['ranks-node-0']);
  view.type('\x1bu');
  expect(names(view)).toHaveLength(DAY.length);
});

test('a sweep that is alone shows its points, with a column for each parameter and result', () => {
  expect(aView(POINTS).text()).toMatchInlineSnapshot(`
    " kjob  prod / ml  sweep/tune                                   1 failed  3 done
       NAME     STATE        lr    loss       note  PODS  AGE    WHY
     ▸ tune-3   ✗ failed     0.3                    1/1   3m     ran out of memory
       tune-2   ✓ succeeded  0.2   10         slow  1/1   3m
       tune-4   ✓ succeeded  0.4   9                1/1   3m
       tune-10  ✓ succeeded  0.10  1.2346e-7        1/1   3m
    ─ tune-3 ──────────────────────────────────────────────── 1 of 4, by attention ─
     ran out of memory
     lr=0.3
     enter open  / filter  o order  space mark  H hide failed        ? help  q quit"
  `);
});

test('points sort by a result as numbers, and those without one come last either way', () => {
  const view = aView(POINTS);
  view.type('o');
  expect(names(view)).toEqual(['tune-10', 'tune-4', 'tune-2', 'tune-3']);
  view.type('O');
  expect(names(view)).toEqual(['tune-2', 'tune-4', 'tune-10', 'tune-3']);
  expect(view.text()).toMatch(/loss↓.*\n ▸ tune-2/);
});

test.each([
  ['j\x04y', ['delete uid-tune-2', 'delete uid-tune-10', 'delete uid-tune-3', 'delete uid-tune-4']],
  ['GRy', ['runAgain uid-nightly-2']],
  ['\x04y', ['delete uid-ranks']],
])('%j on a folded row does %j', async (keys, calls) => {
  const view = aView(DAY);
  view.type(keys);
  await flushPromises();
  expect(view.source.calls).toEqual(calls);
});

test('going back from a point selects its sweep', () => {
  const view = aView(DAY, { open: 'tune-4' });
  view.type('\x1b');
  expect(view.text()).toContain('▸ sweep/tune');
});
