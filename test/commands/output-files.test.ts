import {
  chmodSync,
  closeSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeSync,
} from 'node:fs';
import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { shellJob } from '../support/jobs.ts';

/** `@` stands for the sandbox's folder. */
const inFolder = ({ dir }, line) => line.replaceAll('@', `${dir}/`);
const RUN = 'run train --image busybox:1.35 --result /r';

test.for([
  `${RUN} --result-file @old --summary-file @ends --rm --detach`,
  `${RUN} --result-file @old --summary-file @ends --timeout soon`,
  `${RUN} --result-file @old --summary-file @ends --env-file @absent`,
  `${RUN} --result-file @old --summary-file @ends --queue absent`,
  `${RUN} --result-file @old --summary-file @ends --result /other`,
  `${RUN} --result-file @absent/r --summary-file @ends`,
  'wait absent --summary-file @ends',
  'watch absent --summary-file @ends',
])('the refused "%s" leaves the files as they were', async (line, { kjob, sandbox, server }) => {
  for (const name of ['old', 'ends']) sandbox.write(name, 'yesterday');
  await kjob(inFolder(sandbox, line)).expect({ code: 125 });
  expect([sandbox.read('old'), sandbox.read('ends'), server.writes]).toEqual(['yesterday', 'yesterday', []]);
});

test('a Job that the server refuses leaves the old result', async ({ kjob, sandbox, server }) => {
  sandbox.write('old', 'yesterday');
  server.intercept('create jobs', failWith(422, 'Invalid'));
  await kjob(inFolder(sandbox, `${RUN} --result-file @old`)).expect({ code: 125 });
  expect(sandbox.read('old')).toBe('yesterday');
});

test.for([
  ['--env-file @input --result-file @input', /is also the input of --env-file/],
  ['--env-file @input --summary-file @symlink', /is also the input of --env-file/],
  ['--upload @symlink --result-file @hardlink', /is also the input of --upload/],
  ['--params @params.csv --result-file @params.csv', /is also the input of --params/],
  ['-f @jobs --summary-file @jobs/../jobs/job.json', /is also the input of --filename/],
  ['--summary-file @kubeconfig', /is also the kubeconfig/],
  ['--summary-file @new --result-file @./new', /is also the --summary-file/],
  ['--summary-file @dangling --result-file @new', /is also the --summary-file/],
])('%s is refused', async ([flags, stderr], { kjob, sandbox }) => {
  const input = sandbox.write('input', 'A=1\n');
  sandbox.write('params.csv', 'B\n1\n');
  sandbox.write('jobs/job.json', shellJob('true'));
  symlinkSync('input', `${sandbox.dir}/symlink`);
  symlinkSync('new', `${sandbox.dir}/dangling`);
  linkSync(input, `${sandbox.dir}/hardlink`);
  const before = readdirSync(sandbox.dir);
  await kjob(inFolder(sandbox, `${RUN} ${flags}`)).expect({ code: 125, stderr });
  expect([sandbox.read('input'), readdirSync(sandbox.dir)]).toEqual(['A=1\n', before]);
});

test.for(['', ' --watch'])(
  'run%s empties an old file once the Job exists',
  async (flag, { jobs, kjob, sandbox, clock }) => {
    sandbox.write('old', 'yesterday');
    jobs.onCreate((name) => jobs.start(name));
    kjob(inFolder(sandbox, `${RUN} --result-file @old${flag}`), { tty: true });
    await clock.advance(SECOND);
    expect(sandbox.read('old')).toBe('');
  },
);

test('a file is replaced whole, and keeps its links and its mode', async ({ jobs, kjob, sandbox }) => {
  const target = sandbox.write('target', 'yesterday');
  chmodSync(target, 0o640);
  symlinkSync('target', `${sandbox.dir}/link`);
  linkSync(sandbox.write('ends', ''), `${sandbox.dir}/other-name`);
  const [before, { ino }] = [readdirSync(sandbox.dir), statSync(target)];
  jobs.runEach(SECOND, () => ({ message: '0.93' }));
  await kjob(inFolder(sandbox, `${RUN} --result-file @link --summary-file @ends`)).expect({ code: 0 });
  expect([sandbox.read('target'), statSync(target).mode & 0o777]).toEqual(['0.93', 0o640]);
  expect(statSync(target).ino).not.toBe(ino);
  expect(lstatSync(`${sandbox.dir}/link`).isSymbolicLink()).toBe(true);
  expect([JSON.parse(sandbox.read('other-name')).result, readdirSync(sandbox.dir)]).toEqual([0.93, before]);
});

test('an open descriptor is written at its offset, among the other output', async ({ jobs, kjob, sandbox }) => {
  const descriptor = openSync(`${sandbox.dir}/all`, 'w');
  writeSync(descriptor, 'before ');
  jobs.runEach(SECOND, () => ({ message: '0.93' }));
  await kjob(`${RUN} --result-file /dev/fd/${descriptor}`).expect({ code: 0 });
  writeSync(descriptor, ' after');
  closeSync(descriptor);
  expect(sandbox.read('all')).toBe('before 0.93 after');
});
