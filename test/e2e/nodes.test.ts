import { expect } from 'vitest';
import { shellExample } from '../support/doc-examples.ts';
import { test } from '../support/fixtures.ts';
import { gate, openGate } from '../support/gates.ts';
import { IMAGE } from '../support/jobs.ts';
import { rule, USUAL_RULES } from '../support/rules.ts';
import { until } from '../support/until.ts';

const RULES = [...USUAL_RULES, rule('', ['services'], ['create', 'get', 'delete'])];
const example = (stage, heading) => stage.shell(shellExample('docs/distributed.md', heading));
const twoRanks = (stage, flags, script) =>
  stage.kjob(['run', 'job', `--image=${IMAGE}`, '--nodes=2', '--prefix=never', ...flags, '--', 'sh', '-c', script]);

test('every rank is told where the first is, in a copy too', async ({ stage }) => {
  await stage.grant(RULES);
  const lines = (name) => [0, 1].map((rank) => `rank ${rank} of 2 meets at ${name}-0.${name}:29500`);
  await example(stage, 'Finding the first rank').expect({ code: 0, lines: lines('ddp') });
  await stage.kjob(['run', 'copy', '--from=job/ddp', '--prefix=never']).expect({ code: 0, lines: lines('copy') });
  expect((await stage.get('services/copy')).spec.selector).toEqual({ 'job-name': 'copy' });
});

test('the torchrun example makes a Job with its variables', async ({ stage }) => {
  stage.write('train.py', 'print("training")\n');
  await example(stage, 'torchrun').expect({ code: 0, stdout: /name: PET_NPROC_PER_NODE\s+value: ["']8["']/ });
});

test('the Service lists ranks that are not ready by hostname, and goes with the Job', async ({ stage }) => {
  await stage.grant(RULES);
  const containers = [{ name: 'main', readinessProbe: { exec: { command: ['false'] } } }];
  await twoRanks(
    stage,
    ['-d', `--overrides=${JSON.stringify({ spec: { template: { spec: { containers } } } })}`],
    'sleep 999',
  ).expect({ code: 0 });
  const endpoints = await until(async () => {
    const found = (await stage.list('endpointslices')).flatMap((slice) => slice.endpoints ?? []);
    return found.length === 2 && found;
  });
  expect(endpoints.map(({ hostname, conditions }) => [hostname, conditions.ready]).sort()).toEqual([
    ['job-0', true],
    ['job-1', true],
  ]);
  expect((await stage.get('services/job')).spec.clusterIP).toBe('None');
  await stage.remove('jobs/job');
  await stage.gone('services/job');
});

test("one rank's failure ends a rank that ignores SIGTERM, and is named", async ({ stage }) => {
  await stage.grant(RULES);
  // Rank 0 would get to its last line within the default grace period of 30 s, but not within that of --nodes.
  const script = `hostname; ${gate()}; [ $NODE_RANK = 1 ] && exit 12; sleep 23; echo outlived`;
  const job = stage.job(script, { pod: { terminationGracePeriodSeconds: undefined } });
  const run = stage.follow(job, { flags: ['--nodes=2'] });
  await Promise.all([run.printed(/job-0/), run.printed(/job-1/)]);
  await openGate(stage);
  await run.expect({ code: 12, lines: ['job-0', 'job-1'], stderr: /rank 1/ });
});

test('ranks wait in their queue until there is room for all', async ({ stage }) => {
  await stage.queue();
  await stage.grant(RULES);
  await stage
    .kjob([
      'run',
      'other',
      `--image=${IMAGE}`,
      '--queue=main',
      '--cpu=50m',
      '--grace-period=1',
      '-d',
      '--',
      'sleep',
      '999',
    ])
    .expect({ code: 0 });
  await until(async () => (await stage.list('pods')).length === 1);
  const run = twoRanks(stage, ['--queue=main', '--cpu=50m'], 'echo $PET_NODE_RANK');
  await run.printed(/needs .*CPU/, 'stderr');
  expect(await stage.list('pods')).toHaveLength(1);
  await stage.remove('jobs/other');
  await run.expect({ code: 0, lines: ['0', '1'] });
});
