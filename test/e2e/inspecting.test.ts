import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { gate, openGate } from '../support/gates.ts';
import { ENDLESS, IMAGE, QUEUED } from '../support/jobs.ts';
import { rule } from '../support/rules.ts';
import { conformingLines, jsonOf } from '../support/schema.ts';
import { range, until } from '../support/until.ts';

const HELD = { suspend: true };

test('wait exits with the first failure in the order given, and list and status agree', async ({ stage }) => {
  const labels = { team: 'ml' };
  await stage.create('jobs', stage.job('seq 1 40; sleep 1; exit 7', { name: 'a', labels }));
  await stage.create('jobs', stage.job('exit 9', { name: 'b', labels }));
  await stage.create('jobs', stage.job('true', { name: 'held', spec: HELD }));
  const script = String.raw`printf 'text\n\377\n'; sleep 1`;
  const events = await jsonOf(
    'event',
    stage.kjob(['run', 'mine', `--image=${IMAGE}`, '-ojson', '--', 'sh', '-c', script]),
  );
  expect(events.filter(({ type }) => type === 'log')).toMatchObject([{ line: 'text' }, { lineBase64: '/w==' }]);
  expect([events[0].type, events.at(-1).type]).toEqual(['created', 'end']);

  const { stderr } = await stage.kjob(['wait', 'job/a']).expect({ code: 7, stdout: '', stderr: /39\n +40\n/ });
  expect(stderr).not.toMatch(/^ +1$/m);
  await stage.kjob(['wait', 'mine', 'job.batch/b', 'a', '--summary-file=ends']).expect({ code: 9, stdout: '' });
  expect(conformingLines('endEvent', stage.read('ends'))).toMatchObject([
    { job: 'mine', exitCode: 0 },
    { job: 'b', exitCode: 9, exitCodeSource: 'container' },
    { job: 'a', exitCode: 7 },
  ]);
  await stage.kjob(['wait', '-l', 'team=ml']).expect({ code: 7, stderr: /0 of 2 Jobs succeeded/ });
  await stage.kjob(['wait', 'held', 'b', '--fail-fast']).expect({ code: 9, stderr: /job\/held is left/ });
  const timedOut = await jsonOf('event', stage.kjob(['wait', 'held', '--timeout=1s', '-ojson']), 124);
  expect(timedOut.at(-1)).toMatchObject({ type: 'end', state: 'suspended', exitCodeSource: 'kjob' });

  const names = async (...flags) => (await stage.kjob(['list', '-oname', ...flags]).expect({ code: 0 })).lines.sort();
  expect(await names('--mine')).toEqual(['job.batch/mine']);
  expect(await names('--state=suspended,succeeded')).toEqual(['job.batch/held', 'job.batch/mine']);
  expect(await names('-l', 'team=ml')).toEqual(['job.batch/a', 'job.batch/b']);
  await stage
    .kjob(['list'])
    .expect({ code: 0, stdout: /^NAME +STATE +QUEUE +PODS +AGE +DURATION +WHY\na +failed +- / });
  const { items } = await jsonOf('list', stage.kjob(['list', '-ojson']));
  const status = await jsonOf('status', stage.kjob(['status', 'a', '-ojson']));
  for (const report of [items[0], status])
    expect(report).toMatchObject({ name: 'a', state: 'failed', exitCode: 7, culprit: { container: 'main' } });

  await stage.grant([rule('batch', ['jobs'], ['get'])]);
  await stage.kjob(['wait', 'a']).expect({ code: 1, stderr: /pods/ });
  await stage.kjob(['list']).expect({ code: 125, stderr: /may not list jobs/ });
});

test('what names no Job is refused, with the cause', async ({ stage }) => {
  const refusals = [
    [['wait'], /no Job was named/],
    [['wait', 'nope', '-l', 'a=b'], /both names and a selector/],
    [['wait', '-l', 'a=b'], /matches the selector "a=b"/],
    [['wait', '-l', 'a b c'], /unable to parse/],
    [['wait', 'nope', '--summary-file=no/such/ends'], /cannot write --summary-file no\/such\/ends/],
    [['wait', 'nope', '--summary-file=-'], /cannot be -/],
    [['status', 'nope'], /no Job or sweep named "nope"/],
    [['status', 'pod/a'], /"pod\/a" cannot be the name of a Job/],
    [['list', '--state=done'], /cannot be "done"/],
    [['list', '-A'], /may not list jobs across all namespaces/],
  ];
  for (const [args, stderr] of refusals) await stage.kjob(args).expect({ code: 125, stdout: '', stderr });
  expect(await jsonOf('event', stage.kjob(['wait', 'nope', '-ojson']), 125)).toMatchObject([{ type: 'error' }]);
  expect(await jsonOf('list', stage.kjob(['list', '-ojson']))).toEqual({ items: [] });
});

test('status says where a queued Job stands, and who holds the quota', async ({ stage }) => {
  await stage.queue();
  await stage.create('jobs', stage.job(ENDLESS, { name: 'holder', labels: QUEUED }));
  await stage.kjob(['wait', 'holder', '--for=running']).expect({ code: 0, stdout: '' });
  await stage.create('jobs', stage.job(ENDLESS, { name: 'next', labels: QUEUED }));
  const { queue } = await until(async () => {
    const status = await jsonOf('status', stage.kjob(['status', 'next', '-ojson']));
    return status.queue?.position && /no quota free/.test(status.message) && status;
  });
  expect(queue).toMatchObject({ position: 1, usage: { holders: [{ name: 'holder', usage: { cpu: '100m' } }] } });
  await stage.kjob(['status', 'next']).expect({ code: 0, stdout: /queued[^]*position 1[^]*RESERVED BY.*\n +holder/ });
  await stage.kjob(['list', '--queue=main', '--state=queued']).expect({ code: 0, stdout: /\nnext +queued +main ?#1/ });
  await stage.kjob(['wait', 'next', '--for=running', '--queue-timeout=1s']).expect({ code: 124 });
  await stage.get('jobs/next');
});

test("status groups an array's indexes by outcome and cause", async ({ stage }) => {
  stage.needs(29);
  const spec = { completionMode: 'Indexed', completions: 4, parallelism: 4, backoffLimit: 9, backoffLimitPerIndex: 0 };
  await stage.create('jobs', stage.job('case $JOB_COMPLETION_INDEX in 1|3) exit 5;; 2) exit 4;; esac', { spec }));
  await stage.kjob(['wait', 'job']).expect({ code: 5 });
  const rows = /failed +2 +1,3 +.*code 5\n +failed +1 +2 +.*code 4\n +succeeded +1 +0\n[^]*--only-failed/;
  await stage.kjob(['status', 'job']).expect({ code: 0, stdout: rows });
  expect((await jsonOf('status', stage.kjob(['status', 'job', '-ojson']))).failedIndexes).toEqual([1, 2, 3]);
});

test('wait on a sweep takes in late points, and is no success while one has no Job', async ({ stage }) => {
  const job = stage.job(`[ $A = 2 ] || ${gate()}`);
  const run = stage.follow(job, { flags: ['tune', '--matrix=A=1,2', '--max-active=1'] });
  await stage.exists('jobs/tune-0');
  const wait = stage.kjob(['wait', 'tune', '-v']);
  await wait.printed(/watch=/, 'stderr');
  await openGate(stage, { job: 'tune-0' });
  await wait.expect({ code: 0, stderr: /2 of 2 Jobs succeeded/ });
  await run.expect({ code: 0 });
  await stage.remove('jobs/tune-0');
  await stage
    .kjob(['wait', 'tune', '--quiet', '--summary-file=ends'])
    .expect({ code: 125, stderr: /tune-0: never submitted, or deleted/ });
  expect(conformingLines('endEvent', stage.read('ends'))).toMatchObject([
    { job: 'tune-1', state: 'succeeded' },
    { job: 'tune-0', state: null },
  ]);
  const status = await jsonOf('status', stage.kjob(['status', 'tune', '-ojson']));
  expect(status).toMatchObject({ size: 2, exitCode: null, items: [{ params: { A: '2' } }] });
  expect((await jsonOf('results', stage.kjob(['result', 'tune']), 125)).items).toMatchObject([
    { job: 'tune-0', state: null },
    { job: 'tune-1', state: 'succeeded' },
  ]);
});

test('forty Jobs share one watch of each kind', async ({ stage }) => {
  stage.needs('audit');
  for (const n of range(1, 40))
    await stage.create('jobs', stage.job('true', { name: `held-${n}`, labels: { team: 'ml' }, spec: HELD }));
  await stage.kjob(['wait', '-l', 'team=ml', '--timeout=4s']).expect({ code: 124, stderr: /0 of 40 Jobs/ });
  const requests = await stage.requests();
  const watched = requests.filter(({ verb }) => verb === 'watch').map(({ objectRef }) => objectRef.resource);
  expect(watched).toContain('jobs');
  expect(watched).toEqual([...new Set(watched)]);
});
