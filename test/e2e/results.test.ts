import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { IMAGE, QUEUED, URGENT } from '../support/jobs.ts';
import { conforming, conformingLines, jsonOf } from '../support/schema.ts';

const SIDECAR = ['--result-via=sidecar', `--helper-image=${IMAGE}`];

const submit = (stage, name, script, ...flags) =>
  stage.kjob(['run', name, `--image=${IMAGE}`, '--result=/out/r', ...flags, '--', 'sh', '-c', script]);
const jobNames = async (stage) => (await stage.list('jobs')).map(({ metadata }) => metadata.name);

test('after a retry, the result is that of the pod that succeeded', async ({ stage }) => {
  const script = '[ -e /scratch/ran ] && { echo 2 >/r; exit; }; touch /scratch/ran; echo 1 >/r; exit 1';
  const flags = ['--result=/r', '--retries=1', '--result-file=out', '--summary-file=ends'];
  await stage.follow(stage.job(script), { flags }).expect({ code: 0 });
  expect(stage.read('out')).toBe('2\n');
  expect(conformingLines('endEvent', stage.read('ends'))).toMatchObject([{ result: 2 }]);
  await stage.kjob(['result', 'job']).expect({ code: 0, stdout: '2\n' });
});

test('what a preempted pod wrote before it exited 0 is no result', async ({ stage }) => {
  await stage.queue();
  const script = `[ -e /scratch/ran ] && { echo final >/r; exit; }
    touch /scratch/ran; trap 'echo partial >/r; exit 0' TERM; echo begun; sleep 999 & wait`;
  const run = stage.follow(stage.job(script, { labels: QUEUED }), { flags: ['--result=/r', '--result-file=out'] });
  await run.printed(/begun/);
  await stage.create('jobs', stage.job('true', { name: 'urgent', labels: URGENT }));
  await run.expect({ code: 0, stderr: /preempted/ });
  expect(stage.read('out')).toBe('final\n');
  await stage.kjob(['result', 'job']).expect({ code: 0, stdout: 'final\n' });
});

test('a result that is cut, missing or gone is an error that says which', async ({ stage }) => {
  await Promise.all([
    submit(stage, 'cut', 'seq 1 5000 >/out/r', '--rm', '--result-file=out').expect({ code: 125, stderr: /is cut/ }),
    submit(stage, 'missing', 'true').expect({ code: 0 }),
    submit(stage, 'gone', 'echo 1 >/out/r', '--label=doomed=yes').expect({ code: 0 }),
    stage.follow(stage.job('true', { name: 'undeclared' })).expect({ code: 0 }),
  ]);
  const [{ metadata }] = await stage.list('pods?labelSelector=doomed');
  await stage.remove(`pods/${metadata.name}`);
  await stage.gone(`pods/${metadata.name}`);
  const problems = {
    cut: /is cut: .*4096 bytes.*--result-via sidecar/,
    missing: /is missing: nothing was written in place to \/out\/r/,
    gone: /is gone: its pod was deleted/,
    undeclared: /is missing: it was submitted without --result/,
  };
  for (const [name, stderr] of Object.entries(problems))
    await stage.kjob(['result', name]).expect({ code: 125, stdout: '', stderr });
  const { items } = await jsonOf('results', stage.kjob(['result', 'gone', '--partial', '-ojson']));
  expect(items).toMatchObject([{ state: 'succeeded', result: null, problem: expect.stringMatching(/^gone: /) }]);
});

test('--result-file is written before --rm, after a failure too, and may be a pipe', async ({ stage }) => {
  stage.needs(29);
  stage.write('failed', 'of an earlier run');
  await stage.shell('mkfifo pipe').expect({ code: 0 });
  const reader = stage.shell('cat pipe');
  const parts = '[ $JOB_COMPLETION_INDEX = 0 ] && exit 6; echo "{\\"n\\": 1}" >/out/r';
  await Promise.all([
    submit(stage, 'parts', parts, '--array=2', '--rm', '--result-file=parts').expect({ code: 6 }),
    submit(stage, 'fails', 'echo 1 >/out/r; exit 3', '--rm', '--result-file=failed').expect({ code: 3 }),
    submit(stage, 'bytes', "printf '\\377\\0' >/out/r", ...SIDECAR, '--result-file=pipe').expect({ code: 0 }),
  ]);
  expect(conforming('results', stage.read('parts')).items).toMatchObject([
    { index: 0, state: 'failed', exitCode: 6, result: null },
    { index: 1, state: 'succeeded', exitCode: 0, result: { n: 1 } },
  ]);
  expect(stage.read('failed')).toBe('');
  await reader.expect({ code: 0, stdout: Buffer.from([255, 0]) });
  expect(await jobNames(stage)).toEqual(['bytes']);
  const { items } = await jsonOf('results', stage.kjob(['result', 'bytes', '-ojson']));
  expect(items).toMatchObject([{ result: null, resultBase64: '/wA=', problem: null }]);
});

test.for(['message', 'sidecar'])(
  'a result by %s stays on its volume, and a stale one is none',
  async (via, { stage }) => {
    stage.needs(29);
    const flags = ['--result=/scratch/runs/r', `--result-via=${via}`, `--helper-image=${IMAGE}`];
    const write = 'mkdir -p /scratch/runs; echo 15 >/scratch/new; mv /scratch/new /scratch/runs/r';
    const run = (name, script) => stage.follow(stage.job(script, { name }), { flags });
    await run('writes', write).expect({ code: 0 });
    await stage.kjob(['result', 'writes']).expect({ code: 0, stdout: '15\n' });
    await run('reads', 'cat /scratch/runs/r').expect({ code: 0, stdout: '15\n' });
    await stage.kjob(['result', 'reads']).expect({ code: 125, stdout: '', stderr: /is missing.*this pod/ });
    await run('rewrites', 'echo 15 >/scratch/runs/r').expect({ code: 0 });
    await stage.kjob(['result', 'rewrites']).expect({ code: 0, stdout: '15\n' });
  },
);

test('pods that share a path on a volume each have their own result', async ({ stage }) => {
  stage.needs(29);
  const flags = ['--result=/scratch/new/r', `--helper-image=${IMAGE}`, '--array=2', '--result-file=out'];
  await stage.follow(stage.job('echo $JOB_COMPLETION_INDEX >/scratch/new/r'), { flags }).expect({ code: 0 });
  expect(conforming('results', stage.read('out')).items).toMatchObject([{ result: 0 }, { result: 1 }]);
  await stage.follow(stage.job('cat /scratch/new/r', { name: 'reads' })).expect({ code: 0, stdout: /^[01]\n$/ });
});

test('the sidecar keeps a restricted pod Guaranteed', async ({ stage }) => {
  stage.needs(29);
  const flags = [...SIDECAR, '--restricted', '--limit=cpu=200m', '--memory=64Mi', '--result-file=out'];
  await submit(stage, 'job', 'head -c 4194304 /dev/zero >/out/r', ...flags).expect({ code: 0 });
  expect(stage.read('out')).toHaveLength(4194304);
  expect(await stage.list('pods')).toMatchObject([{ status: { qosClass: 'Guaranteed' } }]);
});
