import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { trim } from '../../src/objects/trim.ts';
import { resultField, resultsProblem, resultsText } from '../../src/results/format.ts';
import { resultInMessage } from '../../src/state/result.ts';
import { aPod, exited } from '../state/builders.ts';

const whole = (text) => ({ kind: 'whole', bytes: Buffer.from(text, 'latin1') });
const item = (result, more) => ({
  job: 'tune-0',
  index: 0,
  params: { LR: '1e-4' },
  state: 'succeeded',
  exitCode: 0,
  alone: false,
  result,
  ...more,
});

test.each([
  ['{"loss": 0.5}\n', '"result": {\n        "loss": 0.5'],
  ['plain words\n', '"result": "plain words\\n"'],
  ['9007199254740993', '"result": 9007199254740993'],
  ['\xff\x00', '"resultBase64": "/wA="'],
])('the result %j in JSON', (text, expected) => {
  expect(resultsText([item(whole(text))], undefined)).toContain(expected);
});

test('a Job of one completion gives its bytes, and one value in its end event', () => {
  const only = item(whole('[1]'), { alone: true, params: null });
  expect(resultsText([only], undefined)).toEqual(Buffer.from('[1]'));
  expect(resultField([only])).toEqual([1]);
  expect(resultField([{ ...only, alone: false }])).toEqual([[1]]);
});

test('CSV has a row for each point and a column for each field, and nothing in it is a formula', () => {
  const items = [
    item(whole('{"loss": -0.5, "note": "=1+1"}'), { params: { LR: '007', state: '@x' } }),
    item(whole('-2+3, "so"\n'), { job: 'tune-1', index: 1 }),
    item({ kind: 'missing', problem: 'it failed' }, { job: 'tune-2', index: 2, state: 'failed', exitCode: 3 }),
  ];
  expect(parse(resultsText(items, 'csv'))).toEqual([
    ['job', 'index', 'LR', 'params.state', 'state', 'exitCode', 'result', 'result.loss', 'result.note'],
    ['tune-0', '0', '007', "'@x", 'succeeded', '0', '{"loss":-0.5,"note":"=1+1"}', '-0.5', "'=1+1"],
    ['tune-1', '1', '1e-4', '', 'succeeded', '0', `'-2+3, "so"`, '', ''],
    ['tune-2', '2', '1e-4', '', 'failed', '3', '', '', ''],
  ]);
  expect(resultsProblem(items).message).toBe(
    '1 of 3 results cannot be read; the result of job/tune-2 is missing: it failed',
  );
});

test.each([
  [4095, 1, 'whole'],
  [4096, 1, 'cut'],
  [3071, 4, 'whole'],
  [3072, 4, 'cut'],
  [0, 1, 'missing'],
])('a message of %i bytes among %i containers is %s', (size, containers, kind) => {
  const init = Object.fromEntries(Array.from({ length: containers - 1 }, (_, place) => [`init-${place}`, exited(0)]));
  const pod = aPod('Succeeded', { main: exited(0, 20, { message: 'x'.repeat(size) }) }, { init });
  expect(resultInMessage(pod, { container: 'main', path: '/out' }).kind).toBe(kind);
});

test.each([
  [3072, 1, 'cut'],
  [3072, 3, 'cut'],
  [2048, 3, 'cut'],
  [3071, 1, 'whole'],
  // It was stored before the ephemeral container came.
  [3500, 1, 'whole'],
])('a message of %i bytes among 3 containers and %i ephemeral ones is %s', (size, count, kind) => {
  const pod = aPod(
    'Succeeded',
    { main: exited(0, 20, { message: 'x'.repeat(size) }) },
    { init: { a: exited(0), b: exited(0) } },
  );
  const ephemeralContainers = Array.from({ length: count }, (_, index) => ({ name: `debug-${index}` }));
  const debugged = trim('pods', { ...pod, spec: { ...pod.spec, ephemeralContainers } });
  expect(resultInMessage(debugged, { container: 'main', path: '/out' }).kind).toBe(kind);
});

test.each(['\x01', '\x1b ', ' \x00\t', '\u0085', '\u00a0', '\u200b', '\u202e', '\u00ad\ufeff', '\u3164', '\n', '"'])(
  'no formula gets into CSV behind %j',
  (prefix) => {
    for (const formula of ['=1+1', '+A1', '-1+1', '@SUM(A1)', '＝1+1']) {
      const result = { kind: 'whole', bytes: Buffer.from(prefix + formula) };
      const [, row] = parse(resultsText([item(result, { params: { P: prefix + formula } })], 'csv'));
      expect([row[2][0], row[5][0]]).toEqual(["'", "'"]);
    }
  },
);
