import { describe, expect } from 'vitest';
import { ApiServer } from '../support/api-server/api-server.ts';
import { Replay } from '../support/api-server/replay.ts';
import { test } from '../support/fixtures.ts';
import { shellJob } from '../support/jobs.ts';
import { readTrace, traceNames } from '../support/traces.ts';

const EPOCHS = /^(epoch \d loss .*\n)+saved a checkpoint\n(epoch \d loss .*\n)+epoch 10 loss 0.18\n$/;

/** What `run` must make of each trace, and the state that a later `status` must find. */
const OUTCOMES = {
  success: { code: 0, stdout: 'one\ntwo\n', stderr: /succeeded/, state: 'succeeded' },
  'exit-code': { code: 7, stdout: 'oops\n', stderr: /failed.*7/, state: 'failed' },
  retry: { code: 0, stdout: 'attempt 1\nattempt 2\n', state: 'succeeded' },
  'restart-limit': { code: 7, stdout: 'attempt 1\nattempt 2\nattempt 3\n', state: 'failed' },
  'init-failure': { code: 5, stdout: 'no data\n', stderr: /prepare/, state: 'failed' },
  'native-sidecar': { code: 3, lines: ['proxy', 'main'], state: 'failed' },
  deadline: { code: 124, stdout: 'begun\n', stderr: /deadline/i, state: 'failed' },
  'failed-index': { code: 4, lines: ['index 0', 'index 1', 'index 2'], stderr: /index 1/, state: 'failed' },
  'image-pull': { code: 126, stdout: '', stderr: /localhost:1\/absent/, state: 'stuck' },
  preemption: {
    code: 0,
    stdout: EPOCHS,
    stderr: /queued[^]*admitted[^]*preempted[^]*admitted[^]*succeeded/,
    state: 'succeeded',
  },
  'max-exec-time': { code: 124, stdout: 'begun\n', stderr: /execution time/, state: 'failed' },
};

test('every trace has an expected outcome', () => {
  expect(traceNames().sort()).toEqual(Object.keys(OUTCOMES).sort());
});

describe.concurrent.for(Object.entries(OUTCOMES))('the trace %s', ([name, { state, ...expected }]) => {
  test('is followed by run to its end', async ({ sandbox }) => {
    const { job } = new Replay(await ApiServer.start(sandbox), readTrace(name), {
      longestPauseMs: 150,
      waitsForLogReads: true,
    });
    const manifest = sandbox.write('job.json', shellJob('recorded', { name: 'train', labels: queueOf(job) }));
    await sandbox.kjob(['run', '-f', manifest, '--prefix=never', '--stuck-timeout=2s']).expect(expected);
  });

  test(`is ${state} to a status that comes late`, async ({ sandbox }) => {
    await new Replay(await ApiServer.start(sandbox), readTrace(name), { longestPauseMs: 0 }).play();
    const { stdout } = await sandbox.kjob(['status', 'train', '-o', 'json']).expect({ code: 0, stderr: '' });
    expect(JSON.parse(stdout)).toMatchObject({ name: 'train', namespace: 'ml', state });
  });
});

function queueOf({ metadata }) {
  return Object.fromEntries(Object.entries(metadata.labels).filter(([key]) => key.startsWith('kueue.')));
}
