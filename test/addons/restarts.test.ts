// `--nodes --retries`, in both its forms, with real controllers.
import { describe, expect } from 'vitest';
import { KIND_RULES } from '../support/addons.ts';
import { test } from '../support/fixtures.ts';
import { gate } from '../support/gates.ts';
import { IMAGE, QUEUED, URGENT } from '../support/jobs.ts';
import { rule, USUAL_RULES } from '../support/rules.ts';
import { conformingLines, jsonOf } from '../support/schema.ts';
import { until } from '../support/until.ts';

const OWNED = rule('', ['services', 'configmaps'], ['create', 'get']);
const SLEEP = `trap 'exit 143' TERM; sleep 999 & wait`;
const MEET = 'for rank in 0 1; do until ping -c1 -W1 job-$rank.job >/dev/null 2>&1; do sleep 1; done; done';
const HELLO = 'echo attempt $KJOB_RESTART_ATTEMPT rank $NODE_RANK';
const hellos = (...attempts) => attempts.flatMap((attempt) => [0, 1].map((rank) => `attempt ${attempt} rank ${rank}`));

/** Opens the gate in the pods that exist, once both ranks have printed this attempt's line. */
async function openGates(stage, run, attempt) {
  for (const rank of [0, 1]) await run.printed(new RegExp(`attempt ${attempt} rank ${rank}`));
  for (const { metadata } of await stage.list('pods')) {
    await stage.patch(`pods/${metadata.name}`, { metadata: { annotations: { 'gate-go': 'open' } } });
  }
}

describe.for([
  ['a JobSet', KIND_RULES, 'jobsets'],
  ['the attached client', USUAL_RULES, 'jobs'],
])('restarted by %s', ([, rules, resource]) => {
  const allow = (stage) => (stage.needs('jobset'), stage.grant([...rules, OWNED]));
  const twoRanks = (stage, script, flags, parts?) =>
    stage.follow(stage.job(script, parts), { flags: ['--nodes=2', '--retries=1', '--stuck-timeout=1m', ...flags] });

  test('the ranks keep their names and their code, and the last failure gives the exit code', async ({ stage }) => {
    await allow(stage);
    const script = `${MEET}; echo $(hostname) $JOB_COMPLETION_INDEX/$NNODES $MASTER_ADDR $(cat file); ${HELLO}; ${gate()}
      [ $NODE_RANK = 1 ] && exit $((7 + KJOB_RESTART_ATTEMPT)); ${SLEEP}`;
    stage.write('project/file', 'code');
    const run = twoRanks(stage, script, ['--code=project', '--rm']);
    for (const attempt of [0, 1]) await openGates(stage, run, attempt);
    const names = [0, 1, 0, 1].map((rank) => `job-${rank} ${rank}/2 job-0.job code`);
    await run.expect({ code: 8, lines: [...hellos(0, 1), ...names], stderr: /failed after \w+: rank 1: / });
    await Promise.all([`${resource}/job`, 'services/job'].map(stage.gone));
  });

  test('a preemption costs no retry, and --reattach picks the run up for its results', async ({ stage }) => {
    await Promise.all([stage.queue(), allow(stage)]);
    const script = `${HELLO}; [ -e /scratch/$NODE_RANK ] || { touch /scratch/$NODE_RANK; ${SLEEP}; }; ${gate()}
      [ $KJOB_RESTART_ATTEMPT$NODE_RANK = 01 ] && exit 3; [ $KJOB_RESTART_ATTEMPT = 0 ] && { ${SLEEP}; }; echo r$NODE_RANK >/tmp/r`;
    const parts = { labels: QUEUED, container: { resources: { requests: { cpu: '50m' } } } };
    const first = twoRanks(stage, script, ['--reattach', '--result=/tmp/r'], parts);
    await until(() => first.lines.length === 2);
    await stage.create('jobs', stage.job('true', { name: 'urgent', labels: URGENT }));
    await until(() => first.lines.length === 4);
    first.kill('SIGINT');
    await first.expect({ code: 130, lines: hellos(0, 0), stderr: /preempted/ });

    const second = twoRanks(stage, script, ['--reattach', '--result=/tmp/r', '-ojson'], parts);
    await stage.remove('jobs/urgent');
    await until(async () => (await stage.list('pods')).length === 2);
    for (const attempt of [0, 1]) await openGates(stage, second, attempt);
    const events = conformingLines('event', (await second.expect({ code: 0 })).stdout);
    expect(events.find(({ type }) => type === 'created').reattached).toBe(true);
    const { items } = await jsonOf('results', stage.kjob(['result', 'job', '-ojson']));
    expect(items.map(({ index, result }) => [index, result])).toEqual([
      [0, 'r0\n'],
      [1, 'r1\n'],
    ]);
  });

  test('a deadline is not retried', async ({ stage }) => {
    await allow(stage);
    const run = await twoRanks(stage, `${HELLO}; ${SLEEP}`, ['--deadline=20s']).expect({ code: 124 });
    expect(run.stdout).not.toMatch(/attempt 1/);
  });
});

test('above eight ranks, Kueue admits the JobSet and all find the first rank', async ({ stage }) => {
  stage.needs('jobset');
  await Promise.all([stage.queue(), stage.grant([...KIND_RULES, OWNED])]);
  const meet = 'until ping -c1 -W1 $MASTER_ADDR >/dev/null 2>&1; do sleep 1; done; echo $NODE_RANK';
  const script = `${meet}; [ $NODE_RANK != 0 ] || { ${SLEEP}; }`;
  const flags = ['--nodes=9', '--retries=1', '--queue=main', '--cpu=10m', '--prefix=never', '--rm'];
  const run = stage.kjob(['run', 'job', `--image=${IMAGE}`, ...flags, '--', 'sh', '-c', script]);
  await until(() => run.lines.length === 9, 240);
  run.kill('SIGINT');
  await run.expect({ code: 130, lines: [...'012345678'], stderr: /job-ranks-0-i\.job/ });
  await stage.gone('jobsets/job');
});
