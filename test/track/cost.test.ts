import { expect } from 'vitest';
import { trim } from '../../src/objects/trim.ts';
import { Tracker } from '../../src/track/tracker.ts';
import { WatchFeed } from '../../src/track/watch-feed.ts';
import { finished, test } from '../cluster/connected.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { range } from '../support/until.ts';

const RUN = 'run --image busybox:1.35';
const TEN = range(0, 9).join();
const points = range(0, 9).map((index) => `tune-${index}`);

function putEvent(server, { kind, metadata: { name, uid } }, reason, message = reason) {
  const metadata = { name: `${name}.${reason.toLowerCase()}` };
  const lastTimestamp = new Date(server.clock.now()).toISOString();
  server.put('events', {
    metadata,
    involvedObject: { kind, name, uid },
    type: 'Warning',
    reason,
    message,
    lastTimestamp,
  });
}

/** Other people's Jobs, each with a pod, a Workload and events. 1,000 come to about 4 MB. */
function addOthers(server, jobs, prefix, count) {
  for (const name of range(1, count).map((number) => `${prefix}-${number}`)) {
    const objects = [jobs.add(name), jobs.enqueue(name), jobs.start(name)];
    for (const object of objects) putEvent(server, object, `Other${object.kind}`, 'x'.repeat(200));
  }
}

test.for([
  // The command, the Jobs that it follows, whether the namespace stays busy meanwhile, and the limit in kB.
  ['wait a', ['a'], true, 50],
  ['wait a b', ['a', 'b'], true, 50],
  ['wait -l team=x', ['a', 'b'], true, 50],
  ['wait tune-1 tune-2', ['tune-1', 'tune-2'], true, 50],
  ['logs -f a', ['a'], true, 50],
  ['wait tune', points, false, 200],
  ['wait tune a', [...points, 'a'], false, 200],
  ['status a', [], false, 50],
  ['status tune', [], false, 100],
  ['logs a', [], false, 50],
  ['list -l team=x', [], false, 50],
])('%s does not download the namespace', async ([command, followed, isBusy, maxKb], { jobs, kjob, server, clock }) => {
  addOthers(server, jobs, 'old', 1000);
  await kjob(`${RUN} tune --matrix N=${TEN} -d`).expect({ code: 0 });
  for (const name of ['a', 'b']) jobs.add(name, { labels: { team: 'x' } });
  for (const name of ['a', 'b', ...points]) void [jobs.enqueue(name), jobs.start(name)];
  const before = server.bytesSent;
  const run = kjob(command);
  await clock.advance(5 * SECOND);
  if (isBusy) addOthers(server, jobs, 'new', 100);
  for (const name of followed) jobs.finish(name);
  await run.expect({ code: 0 });
  expect((server.bytesSent - before) / 1000).toBeLessThan(maxKb);
});

test.for([
  [`${RUN} a`, ['a'], 50],
  [`${RUN} tune --matrix N=${TEN} --max-active 2`, points, 200],
])(
  '%s does not download what happens in the namespace',
  async ([command, names, maxKb], { jobs, kjob, server, clock }) => {
    addOthers(server, jobs, 'old', 1000);
    const run = kjob(command);
    for (const name of names) {
      await clock.until(() => server.get('jobs', name));
      jobs.enqueue(name);
      jobs.start(name);
      await clock.advance(SECOND);
      addOthers(server, jobs, `beside-${name}`, 100 / names.length);
      expect(server.openWatches).toBeLessThanOrEqual(11);
      jobs.finish(name);
    }
    await run.expect({ code: 0 });
    expect(server.bytesSent / 1000).toBeLessThan(maxKb);
  },
);

test('the watches of a Job close once it has ended', async ({ jobs, kjob, server, clock }) => {
  for (const name of ['a', 'b']) void [jobs.add(name), jobs.enqueue(name), jobs.start(name)];
  kjob('wait a b');
  await clock.advance(5 * SECOND);
  expect(server.openWatches).toBe(12);
  jobs.finish('a');
  await clock.advance(5 * SECOND);
  expect(server.openWatches).toBe(6);
});

test.for([
  ['one Job', 1],
  ['one of many Jobs', 20],
])('the events of %s, its pod and its Workload arrive', async ([, count], { jobs, cluster, stop, server, clock }) => {
  const all = range(1, count).map((number) => trim('jobs', jobs.add(`job-${number}`)));
  const tracker = new Tracker({ cluster, scope: { namespace: 'ml', jobs: all }, feed: WatchFeed, signal: stop.signal });
  const tracked = await finished(
    clock,
    tracker.start().then(() => tracker.track(all[0])),
  );
  const objects = [server.get('jobs', 'job-1'), jobs.enqueue('job-1'), jobs.start('job-1')];
  for (const object of objects) putEvent(server, object, `Early${object.kind}`);
  await clock.advance(MINUTE);
  for (const object of objects) putEvent(server, object, `Late${object.kind}`);
  await clock.advance(SECOND);
  expect(tracked.report.events.map(({ reason }) => reason).sort()).toEqual(
    ['Early', 'Late'].flatMap((when) => ['Job', 'Pod', 'Workload'].map((kind) => when + kind)),
  );
});

test.for([1, 20, 60])(
  'a mount that failed before wait began is found among %i Jobs',
  async (count, { jobs, kjob, server }) => {
    for (const number of range(1, count)) jobs.add(`job-${number}`, { labels: { team: 'x' } });
    putEvent(
      server,
      jobs.schedule('job-1'),
      'FailedMount',
      'MountVolume.SetUp failed for volume "v" : secret "s" not found',
    );
    await kjob('wait -l team=x --stuck-timeout 5s --fail-fast').expect({ code: 126, stderr: /secret "s" not found/ });
  },
);

test('a Job that loses the label that selected it is still followed', async ({ jobs, kjob, server, clock }) => {
  const all = range(1, 10).map((number) => jobs.add(`job-${number}`, { labels: { team: 'x' } }));
  const run = kjob('wait -l team=x');
  await clock.advance(SECOND);
  server.patch('jobs', all[0], { metadata: { labels: { team: 'y' } } });
  server.delete('jobs', all[1]);
  await clock.advance(MINUTE);
  for (const { metadata } of all.slice(2)) jobs.finish(metadata.name);
  jobs.finish('job-1', { exitCode: 7 });
  await run.expect({ code: 7, stderr: /job-2 .*deleted/ });
});
