/* eslint-disable no-control-regex -- these tests look for control characters */
import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { STATES } from '../../src/state/report.ts';
import { ago, aPod, aQueue, aReport, aView, logEvent } from './builders.ts';
import { array, training } from './examples.ts';

const PIECES = [
  '\x1b[2J',
  '\x1b]0;t\x07',
  '\x1b',
  '\x9b',
  '\r',
  '\n',
  '\t',
  '\b',
  '\u202e',
  '\x1b[31m',
  '\x1b[8m',
  ' ',
];
const WIDE = ['日本語', '🚀', '👩‍👩‍👧', '❤️', 'e\u0301', 'a', 'some words that take up room '];
const text = fc.array(fc.constantFrom(...PIECES, ...WIDE), { maxLength: 12 }).map((pieces) => pieces.join(''));
const maybe = (arbitrary) => fc.option(arbitrary, { freq: 3 });
const few = (arbitrary) => fc.array(arbitrary, { maxLength: 4 });
const time = fc.oneof(fc.integer({ min: -100, max: 9e6 }).map(ago), text);
const state = fc.constantFrom(...STATES);

const report = fc
  .record({
    name: text,
    namespace: text,
    state,
    image: text,
    command: few(text),
    sweep: maybe(text.map((name) => ({ name, index: 0, size: 2 }))),
    message: text,
    nextStep: maybe(text),
    result: maybe(text),
    params: maybe(fc.dictionary(text, text, { maxKeys: 2 })),
    createdAt: maybe(time),
    finishedAt: maybe(time),
    attempts: few(fc.record({ reason: fc.constant('Preempted'), preemptedBy: maybe(text) })),
    timeline: few(fc.record({ state, reason: text, from: time, to: maybe(time) })),
    queue: maybe(
      fc.record({ name: text, checks: few(fc.record({ name: text, state: text, message: text })) }).map(aQueue),
    ),
    pods: few(fc.record({ name: text, phase: maybe(text), message: maybe(text) }).map((pod) => aPod(pod.name, pod))),
    events: few(fc.record({ time: maybe(time), object: text, reason: text, message: text, count: fc.nat() })),
  })
  .map((fields) => aReport(fields.name, fields));

const scene = fc.record({
  reports: few(fc.oneof(report, report, fc.constantFrom(array, training))),
  width: fc.integer({ min: 1, max: 140 }),
  height: fc.integer({ min: 1, max: 35 }),
  title: fc.record({ context: text, namespace: fc.option(text, { nil: undefined }), selector: text }),
  lines: fc.array(fc.tuple(fc.oneof(text, fc.uint8Array()), text), { maxLength: 8 }),
  message: maybe(text),
  keys: fc.array(fc.constantFrom(...'\r\r\r\t\x1bjkgGlwtzfenNSRom?&/a *pQH\x04', '/a\r'), { maxLength: 8 }),
});

test('no frame exceeds its window or leaks an escape', async () => {
  const property = fc.property(scene, ({ reports, lines, message, keys, ...options }) => {
    const view = aView(reports, options);
    if (message !== null) view.source.sink({ type: 'contact', lost: true, since: 0, message });
    for (const key of ['', '\r', ...keys]) {
      view.type(key);
      if (message !== null) view.source.sink({ type: 'error', job: null, message });
      for (const [line, container] of view.source.reads.length > 0 ? lines : []) {
        view.source.log(logEvent([line], { container, concurrent: lines.length > 3 }));
      }
      const rows = view
        .frame()
        .replace(/\x1b\[(?!8m)[\d;]*m/g, '')
        .split('\n');
      expect(rows).toHaveLength(options.height);
      expect(rows.filter((row) => stringWidth(row) > options.width || /[\p{Cc}\u202e]/u.test(row))).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 12 });
});

test('without colour no frame has any, not even from a log', () => {
  const codes = (color) => {
    const view = aView([training], { open: training.name, color });
    view.source.log(logEvent(['\x1b[31;48;5;9mred']));
    return new Set(view.frame().match(/(?<=\x1b\[)\d+/g));
  };
  expect(codes(true)).toContain('31');
  expect(codes(false)).toEqual(new Set(['1', '2', '22']));
});

test.each([undefined, 'job'])('ages tick every second, and nothing is drawn while no text changes (%s)', (open) => {
  const job = (seconds) => aReport('job', { createdAt: ago(seconds) });
  const young = aView([job(40)], { open });
  young.wait(1);
  expect(young.text()).toMatch(/ 41s\b/);
  const old = aView([job(3600)], { open });
  const before = old.frames();
  old.wait(59);
  expect(old.frames()).toBe(before);
  old.wait(1);
  expect(old.text()).toContain(' 1h1m');
});

test('the help fits 80 by 24', () => {
  const view = aView([]);
  view.type('?');
  expect(view.lines()[0]).toMatch(/^─ help ─+$/);
  expect(view.text()).toMatch(/Ctrl-D +delete/);
});

test('the title shows the state, with text from the cluster as text', () => {
  const view = aView([aReport('a\x07\x1b\\b\x9c'), aReport('z', { state: 'failed' })]);
  const title = () => [...view.escapes().matchAll(/\x1b\]2;(.*?)\x1b\\/g)].at(-1)[1];
  expect(title()).toBe('1 running, 1 failed in ml · kjob');
  view.type('\r');
  expect(title()).toBe('● a\\b running · kjob');
});

test('the bell rings when the open Job starts or ends, and for nothing else', () => {
  const view = aView([aReport('job', { state: 'queued' })], { open: 'job' });
  const ringsAfter = ([name, state]) => (
    view.source.report(aReport(name, { state })),
    view.escapes().split('\x07').length - 1
  );
  const steps = ['job starting', 'job running', 'job running', 'other failed', 'job failed', 'job deleted'];
  expect(steps.map((step) => ringsAfter(step.split(' ')))).toEqual([0, 1, 1, 1, 2, 2]);
});
