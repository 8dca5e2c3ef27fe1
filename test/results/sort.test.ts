import { expect } from 'vitest';
import { resultTable } from '../../src/output/result-table.ts';
import { compareCells } from '../../src/results/sort.ts';
import { test } from '../support/in-process.ts';

test.for([
  [false, ['-inf', -2, '1e-2', 9, '10', 'nan', 'run-2', 'run-10', null]],
  [true, ['10', 9, '1e-2', -2, '-inf', 'run-10', 'run-2', 'nan', null]],
])('numbers sort as numbers, before text and what is missing (descending: %s)', ([isDescending, sorted]) => {
  const cells = [null, '10', 'run-10', 9, 'nan', '1e-2', 'run-2', '-inf', -2];
  expect(cells.sort((a, b) => compareCells(a, b, isDescending))).toEqual(sorted);
});

async function sweep({ jobs, kjob }) {
  await kjob('run tune --image busybox:1.35 --matrix X=10,失敗,9,1e-2 --result /r -d').expect({ code: 0 });
  jobs.finish('tune-0', { message: '{"loss": 10, "note": "🎉"}' });
  jobs.finish('tune-1', { exitCode: 3 });
  jobs.finish('tune-2', { message: '{"loss": 9, "note": "\\u001b[2Jcafe\u0301"}' });
  jobs.finish('tune-3', { message: '{"loss": 0.0123456789}' });
}

test('a table has the columns of the CSV, lined up', async ({ jobs, kjob }) => {
  await sweep({ jobs, kjob });
  await kjob('result tune -o table --sort result.loss --partial').expect({
    code: 0,
    stdout: `job      X      state       exitCode   result.loss   result.note
tune-3   1e-2   succeeded   0          0.0123457     -
tune-2   9      succeeded   0          9             cafe\u0301
tune-0   10     succeeded   0          10            🎉
tune-1   失敗   failed      3          -             -
`,
  });
});

test('--top takes the first after sorting, and a missing result still counts', async ({ jobs, kjob }) => {
  await sweep({ jobs, kjob });
  const run = await kjob('result tune --sort -result.loss --top 2').expect({ code: 125, stderr: /1 of 4 results/ });
  expect(run.json.items.map(({ job }) => job)).toEqual(['tune-0', 'tune-2']);
  await kjob('result tune --sort=X --top=1 -o csv --partial').expect({ code: 0, stdout: /^job.*\ntune-3.*\n$/ });
});

test.for([
  ['--sort loss', /no column "loss"\. Did you mean result\.loss\?/],
  ['--sort acc', /Their columns are job, index, X, state, exitCode, result, result.loss and result.note\./],
  ['--sort -', /--sort needs a column/],
  ['--top 0', /--top "0" is not a whole number from 1 up/],
])('result %s is refused', async ([flags, stderr], { jobs, kjob }) => {
  await sweep({ jobs, kjob });
  await kjob(`result tune ${flags}`).expect({ code: 125, stdout: '', stderr });
});

test('on a narrow terminal the sorted column stays, and the others that do not fit are named', () => {
  const bytes = Buffer.from('{"first": 1, "second": 2, "third": 3}');
  const item = {
    job: 'a',
    index: null,
    params: null,
    state: 'succeeded',
    exitCode: 0,
    result: { kind: 'whole', bytes },
  };
  expect(resultTable([item], { width: 40, sortedBy: 'result.third' })).toEqual({
    lines: ['job   result.first   result.third', 'a     1              3'],
    omitted: ['result.second'],
  });
});
