import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { ENDLESS, QUEUED } from '../support/jobs.ts';
import { BARE_RULES, rule, USUAL_RULES } from '../support/rules.ts';
import { jsonOf } from '../support/schema.ts';
import { until } from '../support/until.ts';

const jobNames = async (stage) => (await stage.list('jobs')).map(({ metadata }) => metadata.name);
const held = (stage, name, labels) =>
  stage.create('jobs', stage.job('true', { name, labels, spec: { suspend: true } }));

test.for([
  ['through the Job', 'batch', 'jobs', undefined],
  ['through the Workload under Kueue', 'kueue.x-k8s.io', 'workloads', QUEUED],
])('suspend and resume go %s', async ([, group, resource, labels], { stage }) => {
  if (labels) await stage.queue();
  const script = `[ -e /scratch/ran ] && exit; touch /scratch/ran; ${ENDLESS}`;
  const run = stage.follow(stage.job(script, { labels }));
  await run.printed(/begun/);
  await stage.kjob(['suspend', 'job']).expect({ code: 125, stderr: new RegExp(`may not patch ${resource} in`) });
  await stage.grant([...USUAL_RULES, rule(group, [resource], ['patch'])]);
  await stage.kjob(['suspend', 'job']).expect({ code: 0, stdout: 'job.batch/job suspended\n' });
  await until(async () => (await stage.list('pods')).length === 0);
  expect((await jsonOf('status', stage.kjob(['status', 'job', '-ojson']))).state).toBe('suspended');
  const { items } = await jsonOf('changes', stage.kjob(['suspend', 'job', '-ojson']));
  expect(items).toMatchObject([{ name: 'job', outcome: 'unchanged', error: null }]);
  await stage.kjob(['resume', 'job']).expect({ code: 0, stdout: 'job.batch/job resumed\n' });
  await run.expect({ code: 0, stderr: /suspended/ });
  await stage.kjob(['suspend', 'job']).expect({ code: 125, stderr: /it has ended/ });
});

test('delete takes only what was asked for, with its pods', async ({ stage }) => {
  await stage.create('jobs', stage.job('true', { name: 'done' }));
  await held(stage, 'held', { team: 'ml' });
  const refusals = [
    [[], /no Job was named/],
    [['--yes'], /no Job was named/],
    [['-l', '', '--yes'], /selector is empty/],
    [['-l', ' , ', '--yes'], /selector is empty/],
    [['--state=', '--yes'], /--state cannot be ""/],
    [['--finished-before=', '--yes'], /not a duration/],
    [['-l', 'team=other', '--yes'], /matches the selector/],
    [['held', 'nope'], /no Job or sweep named "nope"/],
    [['-l', 'team=ml'], /held +suspended[^]*no terminal to ask on. Add --yes/],
  ];
  for (const [args, stderr] of refusals)
    await stage.kjob(['delete', ...args], { input: 'y\n' }).expect({ code: 125, stdout: '', stderr });
  await stage.finished('done');
  const harmless = [
    [['-l', 'team=ml', '--dry-run'], 'job.batch/held would be deleted\n'],
    [['done', '--dry-run=server'], 'job.batch/done would be deleted\n'],
    [['nope', '--ignore-not-found'], ''],
    [['--finished-before=1h', '--yes'], ''],
    [['--mine', '--yes'], ''],
  ];
  for (const [args, stdout] of harmless) await stage.kjob(['delete', ...args]).expect({ code: 0, stdout });
  expect(await jobNames(stage)).toEqual(['done', 'held']);

  await stage
    .kjob(['delete', '--finished-before=1ms', '--yes', '--wait'])
    .expect({ code: 0, stdout: 'job.batch/done deleted\n' });
  expect([await jobNames(stage), await stage.list('pods')]).toEqual([['held'], []]);
  await stage.grant([rule('batch', ['jobs'])]);
  const { items } = await jsonOf('changes', stage.kjob(['delete', 'held', '-ojson']), 125);
  expect(items).toMatchObject([{ outcome: 'failed', error: expect.stringMatching(/may not delete jobs in/) }]);
});

test('delete --state spares a Job whose state cannot be told', async ({ stage }) => {
  stage.needs('kueue');
  await Promise.all([held(stage, 'held'), held(stage, 'queued', QUEUED), stage.grant(BARE_RULES)]);
  await stage
    .kjob(['delete', '--state=suspended', '--yes'])
    .expect({ code: 0, stdout: 'job.batch/held deleted\n', stderr: /skipping 1 Job that may be queued/ });
  expect(await jobNames(stage)).toEqual(['queued']);
});

test('on a terminal delete asks, and spares a Job that took the name meanwhile', async ({ stage }) => {
  await Promise.all(['old', 'reused'].map((name) => held(stage, name)));
  const ask = async () => {
    const terminal = stage.terminal('kubectl kjob delete --state suspended');
    await terminal.shows(/old +suspended/, /reused +suspended/, /Delete 2 Jobs in namespace \S+\? \[y\/N\]/);
    return terminal;
  };
  for (const [key, ending] of [
    ['Enter', /nothing was deleted[^]*exited with 125/],
    ['C-c', /exited with 130/],
  ]) {
    const terminal = await ask();
    terminal.press(key);
    await terminal.shows(ending);
  }
  expect(await jobNames(stage)).toEqual(['old', 'reused']);
  const terminal = await ask();
  await stage.remove('jobs/reused');
  const { metadata } = await held(stage, 'reused');
  terminal.press('y', 'Enter');
  await terminal.shows(/old deleted/, /exited with 0/);
  expect((await stage.list('jobs')).map((job) => job.metadata.uid)).toEqual([metadata.uid]);
});
