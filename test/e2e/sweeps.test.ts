import { expect } from 'vitest';
import { shellExample } from '../support/doc-examples.ts';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { rule, USUAL_RULES } from '../support/rules.ts';

const example = (stage, heading) => stage.shell(shellExample('docs/sweeps.md', heading));
const jobNames = async (stage) => (await stage.list('jobs')).map(({ metadata }) => metadata.name);

test('a matrix runs every combination, and its results come in order', async ({ stage }) => {
  await example(stage, 'Every combination').expect({ code: 0, stdout: /training with 1e-4/ });
  const rows = stage.read('scores.csv').trim().split(/\r?\n/).slice(1);
  const expected = [
    /^tune-0,.*0\.10,16,.*32$/,
    /^tune-1,.*0\.10,32,.*64$/,
    /^tune-2,.*1e-4,16,.*32$/,
    /^tune-3,.*1e-4,32,.*64$/,
  ];
  expect(rows).toEqual(expected.map((row) => expect.stringMatching(row)));
});

test('the best points come first, by the value of a number', async ({ stage }) => {
  const stdout = /^job +LR +result.loss\nfit-2 +1e-2 +0.01\nfit-1 +0.1 +0.1\n$/;
  await example(stage, 'The best point').expect({ code: 0, stdout });
});

test("a spreadsheet's values arrive as typed", async ({ stage }) => {
  await example(stage, 'One row a point').expect({ code: 0, lines: ['007 Zürich; Nord', '008 São Paulo'] });
});

test('only the failed point is submitted again', async ({ stage }) => {
  await example(stage, 'Running failed points again').expect({ code: 0, stdout: 'seed 2 failed twice\n' });
  const [succeeded, replaced] = (await stage.list('jobs')).map(({ metadata }) =>
    Date.parse(metadata.creationTimestamp),
  );
  expect(replaced).toBeGreaterThan(succeeded);
  const deletes = (await stage.requests()).filter(({ verb }) => verb === 'delete');
  expect(new Set(deletes.map(({ objectRef }) => objectRef.name))).toEqual(new Set(['flaky-1']));
});

test("only an array's failed index runs again, under its old number", async ({ stage }) => {
  stage.needs(29);
  await example(stage, "Running an array's failed indexes again").expect({ code: 0 });
  expect(await jobNames(stage)).toEqual(['again-1', 'parts']);
  await stage
    .kjob(['run', '--from=job/again-1', '--', 'sh', '-c', 'echo $JOB_COMPLETION_INDEX'])
    .expect({ code: 0, stdout: '1\n' });
});

test('each point has its own upload, which goes with the sweep', async ({ stage }) => {
  await stage.grant([...USUAL_RULES, rule('', ['configmaps'], ['create', 'get', 'delete'])]);
  stage.write('show', '#!/bin/sh\necho "$1 $A"\n', { mode: 0o755 });
  const args = [
    'run',
    's',
    `--image=${IMAGE}`,
    '--upload=show',
    '--matrix=A=$(A),$$',
    '--prefix=never',
    '--',
    './show',
    '{{A}}',
  ];
  await stage.kjob(args).expect({ code: 0, lines: ['$(A) $(A)', '$$ $$'] });
  await stage.get('configmaps/s-1-kjob-upload-0');
  await stage.kjob(['delete', 's']).expect({ code: 0 });
  await Promise.all([stage.gone('configmaps/s-0-kjob-upload-0'), stage.gone('configmaps/s-1-kjob-upload-0')]);
});

test('a bad last row keeps the first from being submitted', async ({ stage }) => {
  stage.write('points.csv', 'A,B\n1,2\n3,4,5\n');
  await stage
    .kjob(['run', `--image=${IMAGE}`, '--params=points.csv'])
    .expect({ code: 125, stderr: /points.csv, line 3/ });
  expect(await jobNames(stage)).toEqual([]);
});

const detached = (stage, line) => stage.kjob(`run --image=${IMAGE} --detach ${line} -- true`.split(' '));

test('a sweep whose points have moved is refused whole, and one that grew at its end is carried on', async ({
  stage,
}) => {
  await detached(stage, 's --matrix=A=1,2').expect({ code: 0 });
  await detached(stage, 's --matrix=A=1,9,2 --reattach').expect({
    code: 125,
    stderr: /job\/s-1 .* differs: parameters and env.*delete s -n/,
  });
  expect(await jobNames(stage)).toEqual(['s-0', 's-1']);
  await detached(stage, 's --matrix=A=1,2,9 --reattach').expect({ code: 0, lines: ['s-0', 's-1', 's-2'] });
});

test('a sweep and a Job never have the same name', async ({ stage }) => {
  await detached(stage, 'one').expect({ code: 0 });
  await detached(stage, 'many --matrix=A=1').expect({ code: 0 });
  for (const flag of ['--reattach=false', '--reattach', '--dry-run=server']) {
    await detached(stage, `one --matrix=A=1 ${flag}`).expect({ code: 125, stderr: /job\/one already exists/ });
    await detached(stage, `many ${flag}`).expect({ code: 125, stderr: /sweep "many" already exists/ });
  }
  expect(await jobNames(stage)).toEqual(['many-0', 'one']);
});
