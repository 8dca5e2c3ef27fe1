import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { Interruption } from '../../src/support/host.ts';
import { failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35 --quiet --reconnect-timeout 20s';
const KEPT = /job\/train is kept.*kubectl kjob delete train -n ml/;

/** Makes a folder that is gone by the time the Job ends. */
function doomedFolder({ sandbox, jobs }) {
  const folder = `${sandbox.dir}/out`;
  mkdirSync(folder);
  jobs.onCreate(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test.for([
  ['--rm', 0],
  ['--rm-on succeeded', 0],
  ['--rm-on failed', 3],
])('%s keeps a Job whose log cannot be reached', async ([flags, exitCode], { jobs, kjob, server }) => {
  server.intercept('get pods/log', failWith(500));
  jobs.runEach(SECOND, () => ({ exitCode }));
  const run = await kjob(`${RUN} ${flags}`).expect({ code: exitCode, stderr: /kubectl kjob logs train -n ml/ });
  expect([run.stderr, server.names('jobs')]).toEqual([expect.stringMatching(KEPT), ['train']]);
});

test('--rm keeps a Job whose --log-dir failed, and the verdict and the log stand', async ({
  jobs,
  kjob,
  server,
  sandbox,
}) => {
  mkdirSync(`${sandbox.dir}/logs`);
  jobs.onCreate(() => writeFileSync(`${sandbox.dir}/logs/train`, 'a file in the way'));
  jobs.runEach(SECOND);
  const run = kjob(`${RUN} --rm --log-dir ${sandbox.dir}/logs`);
  await run.expect({ code: 0, stdout: 'train began\n', stderr: /kubectl kjob logs train --log-dir=\S+\/logs -n ml/ });
  expect(server.names('jobs')).toEqual(['train']);
});

test.for([
  ['--summary-file', 0, 0, /kubectl kjob wait train --summary-file=/],
  ['--summary-file', 3, 3, /kubectl kjob wait train --summary-file=/],
  ['--result-file', 0, 125, /kubectl kjob result train/],
  ['--result-file', 3, 3, /kubectl kjob result train/],
])(
  '--rm keeps a Job whose %s cannot be written, after exit code %i',
  async ([flag, exitCode, code, stderr], { jobs, kjob, server, sandbox }) => {
    const folder = doomedFolder({ sandbox, jobs });
    jobs.runEach(SECOND, () => ({ exitCode, message: '1' }));
    const run = await kjob(`${RUN} --rm --result /r ${flag} ${folder}/file`).expect({ code, stderr });
    expect(run.stderr).toMatch(/cannot write .*ENOENT/);
    expect([run.stderr, server.names('jobs')]).toEqual([expect.stringMatching(KEPT), ['train']]);
  },
);

test('a sweep whose summary cannot be written keeps every point', async ({ jobs, kjob, server, sandbox }) => {
  const folder = doomedFolder({ sandbox, jobs });
  jobs.runEach(SECOND);
  const run = kjob(`${RUN} --rm --matrix N=1,2,3 --max-active 1 --summary-file ${folder}/ends`);
  await run.expect({ code: 0, stderr: /kubectl kjob wait train --summary-file=[^]*are kept/ });
  expect(server.names('jobs')).toEqual(['train-0', 'train-1', 'train-2']);
});

test('a sweep keeps only the point whose log is undelivered', async ({ jobs, kjob, server }) => {
  server.intercept('get pods/log', (request, context) =>
    request.name === 'train-1-0' ? failWith(500)(request, context) : context.serve(),
  );
  jobs.runEach(SECOND);
  await kjob(`${RUN} --rm --matrix N=1,2,3`).expect({ code: 0, stderr: /kubectl kjob logs train-1 / });
  expect(server.names('jobs')).toEqual(['train-1']);
});

test("--rm keeps a Job whose result's sidecar cannot be read", async ({ jobs, kjob, server }) => {
  server.intercept('get pods/log', (request, context) =>
    request.query.get('container') === 'kjob-result' ? failWith(500)(request, context) : context.serve(),
  );
  jobs.runEach(SECOND);
  await kjob(`${RUN} --rm --result /out/r --result-via sidecar -o json`).expect({
    code: 0,
    stderr: /kubectl kjob result train/,
  });
  expect(server.names('jobs')).toEqual(['train']);
});

test('--rm deletes a running Job when the reader of stdout leaves', async ({ jobs, kjob, server }) => {
  jobs.onCreate((name) => jobs.start(name, 'begun'));
  await kjob(`${RUN} --rm`).failStdoutAt(/begun/).expect({ code: 141 });
  expect(server.names('jobs')).toEqual([]);
});

test('--rm keeps a running Job when the disk of stdout is full', async ({ jobs, kjob, server }) => {
  jobs.onCreate((name) => jobs.start(name, 'begun'));
  await kjob(`${RUN} --rm`)
    .failStdoutAt(/begun/, new Interruption('cannot write to stdout: ENOSPC', 141))
    .expect({ code: 141, stderr: /kubectl kjob logs train/ });
  expect(server.names('jobs')).toEqual(['train']);
});

test('--rm keeps a Job when stdout fails at the end event that carries its result', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  jobs.runEach(SECOND, () => ({ message: '0.93' }));
  const run = kjob(`${RUN} --rm --result /r -o json`).failStdoutAt(/"type":"end"/);
  await clock.until(() => run.code !== undefined);
  expect([run.stderr, server.names('jobs')]).toEqual([expect.stringMatching(/kubectl kjob result train/), ['train']]);
});

test('with all delivered, --rm deletes the Job and --quiet says nothing', async ({ jobs, kjob, server, sandbox }) => {
  jobs.runEach(SECOND, () => ({ message: '0.93' }));
  const files = `--summary-file ${sandbox.dir}/ends --result-file ${sandbox.dir}/r --log-dir ${sandbox.dir}/logs`;
  const run = await kjob(`${RUN} --rm --result /r -o json ${files}`).expect({ code: 0, stderr: '' });
  expect([run.events().at(-1).type, sandbox.read('r'), server.names('jobs')]).toEqual(['end', '0.93', []]);
});

test('a result that nothing takes before --rm gets a warning', async ({ jobs, kjob }) => {
  jobs.runEach(SECOND, () => ({ message: '0.93' }));
  await kjob('run train --image busybox:1.35 --rm --result /r').expect({ code: 0, stderr: /add --result-file/ });
});
