import { expect } from 'vitest';
import { trim } from '../../src/objects/trim.ts';
import { Tracker } from '../../src/track/tracker.ts';
import { WatchFeed } from '../../src/track/watch-feed.ts';
import { finished, test } from '../cluster/connected.ts';
import { failWith, hang } from '../support/api-server/faults.ts';
import { METRICS, serveMetrics } from '../support/api-server/metrics.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { conformingLines } from '../support/schema.ts';

const RUN = 'run train --image busybox:1.35 --memory 8Gi --cpu 4';
const STEADY = () => ({ cpu: '900000000n', memory: '3250586Ki' });

test('run ends with the highest memory and the highest CPU, from different samples', async ({ jobs, kjob, server }) => {
  const samples = [
    { cpu: '100m', memory: '3250586Ki' },
    { cpu: '900000000n', memory: '1Gi' },
  ];
  serveMetrics(server, () => samples.shift() ?? { cpu: '0', memory: '5Mi' });
  jobs.runEach(2 * MINUTE);
  await kjob(RUN).expect({
    code: 0,
    stderr: /succeeded after 2m; highest seen: 3.1Gi of 8Gi memory, 0.9 of 4 cores\n$/,
  });
});

test("the end event has them, without the result sidecar's share", async ({ jobs, kjob, server }) => {
  serveMetrics(server, () => ({ cpu: '250m', memory: '1Mi' }));
  jobs.runEach(MINUTE);
  const run = await kjob(`${RUN} -o json --result /out/r --result-via sidecar`).expect({ code: 0 });
  expect(conformingLines('event', run.stdout).at(-1).highestUsage).toEqual({ cpuCores: 0.25, memoryBytes: 2 ** 20 });
});

test('a quiet Job under Kueue costs at most 4 requests a minute in all', async ({ jobs, kjob, server, clock }) => {
  serveMetrics(server, STEADY);
  void [jobs.add('train'), jobs.enqueue('train'), jobs.start('train')];
  kjob('wait train');
  await clock.advance(MINUTE);
  const before = server.requests.length;
  await clock.advance(20 * MINUTE);
  expect(server.received(METRICS).length).toBeGreaterThan(40);
  expect((server.requests.length - before) / 20).toBeLessThanOrEqual(4);
});

test('one request serves every point of a sweep', async ({ jobs, kjob, server }) => {
  serveMetrics(server, (pod) => ({ cpu: '1', memory: `${Number(pod.split('-')[1]) + 1}Gi` }));
  jobs.runEach(MINUTE);
  await kjob(`${RUN} --matrix N=a,b,c`).expect({ code: 0, stderr: /MEMORY SEEN\n.* 1Gi\n.* 2Gi\n.* 3Gi\n/ });
  expect(server.received(METRICS)).toHaveLength(2);
});

test('a Job that waits costs no request', async ({ jobs, kjob, server, clock }) => {
  void [jobs.add('train'), jobs.enqueue('train')];
  kjob('wait train');
  await clock.advance(3 * MINUTE);
  expect(server.received(METRICS)).toEqual([]);
});

test.for([
  ['absent', () => {}],
  ['forbidden', (server) => server.deny(METRICS)],
  ['unavailable', (server) => server.intercept(METRICS, failWith(503))],
  ['silent', (server) => server.intercept(METRICS, hang)],
])('a metrics API that is %s is asked once, and not mentioned', async ([, setUp], { jobs, kjob, server }) => {
  setUp(server);
  jobs.runEach(10 * MINUTE);
  const run = await kjob(RUN).expect({ code: 0, stderr: 'kjob: created job/train in ml\nkjob: succeeded after 10m\n' });
  expect(server.received(METRICS)).toHaveLength(1);
  expect(run.seconds).toBeLessThan(601);
});

test('one that has worked is asked less and less often while it fails', async ({ jobs, kjob, server, clock }) => {
  let isDown = false;
  const isMetrics = ({ path }) => isDown && path.includes('metrics');
  server.intercept(isMetrics, failWith(503));
  serveMetrics(server, STEADY);
  void [jobs.add('train'), jobs.start('train')];
  const run = kjob('wait train');
  await clock.advance(30 * SECOND);
  isDown = true;
  await clock.advance(10 * MINUTE);
  expect(server.received(METRICS)).toHaveLength(5);
  isDown = false;
  await clock.advance(5 * MINUTE);
  expect(server.received(METRICS).length).toBeGreaterThan(8);
  jobs.finish('train');
  await run.expect({ code: 0, stderr: /highest seen: 3.1Gi memory, 0.9 cores/ });
});

test('a subscriber can have its first sample at once', async ({ jobs, cluster, stop, server, clock }) => {
  serveMetrics(server, () => ({ cpu: '2', memory: '1Ki' }));
  const job = trim('jobs', jobs.add('train'));
  jobs.start('train');
  const scope = { namespace: 'ml', jobs: [job] };
  const tracker = new Tracker({ cluster, scope, feed: WatchFeed, signal: stop.signal });
  const tracked = await finished(
    clock,
    tracker.start().then(() => tracker.track(job)),
  );
  const samples = [];
  const unsubscribe = tracker.usage.subscribe(tracked, (sample) => samples.push(sample), { immediately: true });
  await clock.advance(SECOND);
  const total = { cpuCores: 2, memoryBytes: 1024 };
  expect(samples).toEqual([{ at: expect.any(Number), pods: [{ pod: 'train-0', ...total }], total }]);
  unsubscribe();
  await clock.advance(5 * MINUTE);
  expect(server.received(METRICS)).toHaveLength(1);
});
