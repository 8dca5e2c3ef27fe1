import { expect } from 'vitest';
import { Random } from '../soak/random.ts';
import { test } from '../support/fixtures.ts';
import { gate, openGate } from '../support/gates.ts';
import { ENDLESS, IMAGE } from '../support/jobs.ts';
import { conformingLines } from '../support/schema.ts';
import { range, sleep } from '../support/until.ts';

const ends = (stage) => conformingLines('endEvent', stage.read('ends'));
const jobNames = async (stage) => (await stage.list('jobs')).map(({ metadata }) => metadata.name);
const writeAll = (stage, jobs) => jobs.forEach((job, index) => stage.write(`jobs/${index}.yaml`, job));

test('every way of ending frees the slot', async ({ stage }) => {
  await stage.create('jobs', stage.job('true', { name: 'taken', spec: { suspend: true } }));
  const needsSecret = { envFrom: [{ secretRef: { name: 'absent' } }] };
  writeAll(stage, [
    stage.job('exit 8', { name: 'fails' }),
    stage.job('true', { name: 'taken' }),
    stage.job('true', { name: 'invalid', pod: { restartPolicy: 'Always' } }),
    stage.job('true', { name: 'stuck', container: needsSecret }),
    stage.job('true', { name: 'deleted', spec: { suspend: true } }),
    stage.job('true', { name: 'late', spec: { activeDeadlineSeconds: 1 }, pod: { nodeSelector: { no: 'node' } } }),
    stage.job('echo last; sleep 1', { name: 'last' }),
  ]);
  const flags = ['--max-active=1', '--stuck-timeout=1s', '--summary-file=ends'];
  const run = stage.kjob(['run', '-f', 'jobs', ...flags]);
  await run.printed(/deleted: suspended/, 'stderr');
  await stage.remove('jobs/deleted');
  await run.expect({ code: 8, stdout: 'last\n', stderr: /NAME +STATE +EXIT[^]*1 of 7 Jobs succeeded/ });
  expect(ends(stage).map(({ job, exitCode }) => `${job} ${exitCode}`)).toEqual([
    'fails 8',
    'taken 125',
    'invalid 125',
    'stuck 126',
    'deleted 143',
    'late 124',
    'last 0',
  ]);
});

test('--fail-fast submits no more, deletes what never started and leaves what did', async ({ stage }) => {
  writeAll(stage, [
    stage.job(ENDLESS, { name: 'started' }),
    stage.job('true', { name: 'waiting', pod: { nodeSelector: { no: 'node' } } }),
    stage.job(`${gate()}; exit 4`, { name: 'fails' }),
    stage.job('true', { name: 'unsubmitted' }),
  ]);
  const terminal = stage.terminal('kubectl kjob run -f jobs --max-active 3 --fail-fast --summary-file ends');
  await terminal.shows(/4 Jobs: .*running.*, 1 to come/, /begun/);
  await openGate(stage, { job: 'fails' });
  const screen = await terminal.shows(/0 of 4 Jobs succeeded/, /job\/started is left/, /exited with 4/);
  expect(screen).not.toMatch(/to come/);
  expect(await jobNames(stage)).toEqual(['fails', 'started']);
  expect(ends(stage).at(-1)).toMatchObject({ job: 'unsubmitted', uid: null, state: null, reason: 'FailFast' });
});

test('killed at any moment and run again with --reattach, each Job runs once and within the limit', async ({
  stage,
}) => {
  stage.needs('audit');
  const points = range(1, 6);
  const flags = [`--matrix=N=${points}`, '--max-active=2', '--reattach', '--prefix=never'];
  const start = () => stage.kjob(['run', 's', `--image=${IMAGE}`, ...flags, '--', 'sh', '-c', 'echo $N; sleep 1']);
  const random = new Random('kills');
  for (let kills = 0; kills < 6; kills++) {
    const run = start();
    // Half of the kills come right at a submission, the rest anywhere in a Job's life.
    if (kills % 2 === 0) await run.printed(/created|reattached/, 'stderr');
    await sleep(random.between(0, kills % 2 === 0 ? 20 : 4000) / 1000);
    run.kill('SIGKILL');
    await run.ended;
  }
  await start().expect({ code: 0, lines: points, stderr: /6 of 6 Jobs succeeded/ });
  expect(await stage.list('pods')).toHaveLength(6);
  expect((await stage.requests()).filter(({ verb }) => verb === 'delete')).toEqual([]);
  const jobs = await stage.list('jobs');
  const activeAt = (time) =>
    jobs.filter(({ metadata, status }) => metadata.creationTimestamp <= time && time < status.completionTime).length;
  expect(Math.max(...jobs.map(({ metadata }) => activeAt(metadata.creationTimestamp)))).toBe(2);
});

test('after Ctrl-C it says how to submit the rest', async ({ stage }) => {
  const run = stage.kjob(['run', 's', `--image=${IMAGE}`, '--matrix=N=1,2,3', '--max-active=1', '--node-selector=a=b']);
  await run.printed(/created/, 'stderr');
  run.kill('SIGINT');
  await run.expect({ code: 130, stderr: /2 Jobs not submitted.*--reattach/ });
  expect(await jobNames(stage)).toEqual(['s-0']);
});
