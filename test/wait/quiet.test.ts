import { afterEach, expect, test, vi } from 'vitest';
import { Cluster } from '../../src/cluster/cluster.ts';
import { Client } from '../../src/connection/client.ts';
import { waitForJobs } from '../../src/wait/wait-for-jobs.ts';
import { Clock } from '../../src/support/clock.ts';
import { Interruption } from '../../src/support/host.ts';
import { aJob, aPod, running } from '../state/builders.ts';

const clock = new Clock();
const AN_HOUR = 3_600_000;
const job = aJob();
const pod = aPod('Running', { main: running }, { spec: { restartPolicy: 'Never' } });
pod.metadata.ownerReferences = [{ kind: 'Job', uid: 'job' }];

/** A Job that prints one line, and then nothing. */
async function* quietBody(url, signal) {
  const resource = url.pathname.split('/').at(-1);
  if (url.searchParams.has('watch')) return await clock.sleep(url.searchParams.get('timeoutSeconds') * 1000, signal);
  if (resource !== 'log')
    return yield Buffer.from(JSON.stringify({ items: { jobs: [job], pods: [pod] }[resource] ?? [] }));
  yield Buffer.from('2026-01-31T09:00:06.000000000Z begun\n');
  await clock.sleep(2 * AN_HOUR, signal);
}

afterEach(() => vi.useRealTimers());

test.each([
  ['HTTP/2', true, 1],
  ['HTTP/1.1', false, 7],
])('an hour of quiet on %s brings no warning, no repeat and few requests', async (_, pinged, mostAMinute) => {
  vi.useFakeTimers();
  const send = vi.fn(async ({ path, signal }) => ({
    status: 200,
    headers: {},
    pinged,
    body: quietBody(new URL(path, 'https://api'), signal),
  }));
  const [events, stop] = [[], new AbortController()];
  const onContactChange = () => events.push('contact');
  const client = new Client({ send }, { server: 'api', reconnectTimeoutMs: 1000, clock, onContactChange });
  const limits = { timeoutMs: Infinity, queueTimeoutMs: Infinity, stuckTimeoutMs: 1000 };
  const options = {
    limits,
    until: 'end',
    logs: { follow: true },
    sink: ({ type }) => void events.push(type),
    signal: stop.signal,
  };
  const ends = waitForJobs(new Cluster(client), [job], options);
  await vi.advanceTimersByTimeAsync(AN_HOUR);
  expect(events.filter((type) => type !== 'report')).toEqual(['logStart', 'log']);
  expect(send.mock.calls.length / 60).toBeLessThan(mostAMinute);
  stop.abort(new Interruption('interrupted', 130));
  expect((await ends)[0].ending).toMatchObject({ state: 'running', exitCode: 130 });
});
