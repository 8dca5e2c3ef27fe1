import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { WIRES } from '../support/stage.ts';
import { until } from '../support/until.ts';

/** Stops the Job's pod and lets another start, as a preemption does, but with no need for Kueue. */
async function replacePod(stage) {
  await stage.patch('jobs/job', { spec: { suspend: true } });
  await until(async () => (await stage.list('pods')).length === 0);
  await stage.patch('jobs/job', { spec: { suspend: false } });
}

test.for(WIRES)(
  'by %s, a forwarded port serves a client that half-closes, across a cut and a new pod',
  async (wire, { stage }) => {
    await stage.allowStreams();
    if (wire === 'WebSocket') await stage.relay.refuseSpdy();
    const script = `trap 'exit 143' TERM; nc -ll -p 8080 -e sh -c 'read -r name; echo "$name $(hostname)"' & wait`;
    await stage.create('jobs', stage.job(script));
    const run = stage.kjob(['port-forward', 'job', '0:8080']);
    const port = Number((await until(() => /http:\/\/127\.0\.0\.1:(\d+)/.exec(run.stderr)))[1]);
    const ask = () => text(connect(port, '127.0.0.1').end('hello\n')).catch(() => '');
    const first = await until(ask);
    expect(first).toBe(`hello ${(await stage.list('pods'))[0].metadata.name}\n`);

    const idle = connect(port, '127.0.0.1');
    const failed = once(idle, 'error');
    await until(() => (stage.relay.cut(), idle.destroyed));
    expect(await failed).toMatchObject([{ code: 'ECONNRESET' }]);

    await replacePod(stage);
    expect(await until(ask)).not.toBe(first);
    await stage.remove('jobs/job');
    await run.expect({ code: 0, stderr: /job\/job was deleted, so forwarding ends\n$/ });
  },
);

test('logs on a claim outlive a pod and the Job', async ({ stage }) => {
  await stage.allowStreams();
  await stage.claim('data');

  const script = `[ -e /data/ran ] && echo second && exit 0; touch /data/ran; trap 'echo last; exit 143' TERM; echo first; sleep 999 & wait`;
  const run = stage.kjob([
    'run',
    'job',
    `--image=${IMAGE}`,
    '--mount=pvc/data:/data',
    '--log-to=pvc/data:logs',
    '--retries=1', // Old versions count a pod that a suspension stopped as failed.
    '--rm',
    '--',
    'sh',
    '-c',
    script,
  ]);
  await run.printed(/first/);
  await replacePod(stage);
  await run.expect({ code: 0 });
  await stage.kjob(['logs', 'job', '--from=pvc/data:logs']).expect({ code: 0, stdout: 'first\nlast\nsecond\n' });
});
