import { expect } from 'vitest';
import { Mirror } from '../../src/cluster/mirror.ts';
import { failWith, throttle } from '../support/api-server/faults.ts';
import { HOUR, MINUTE, SECOND } from '../support/fake-clock.ts';
import { finished, test as connectedTest } from './connected.ts';

const test = connectedTest.extend({
  /** Starts a mirror of Jobs, and notes what it reports. */
  mirror: ({ cluster, stop }, use) =>
    use(({ resource = 'jobs', labelSelector, isRequired } = {}) => {
      const [changes, access] = [[], []];
      const onChange = (job, presence) => changes.push(`${job.metadata.name} ${presence}`);
      const query = { resource, namespace: 'ml', labelSelector };
      const options = { query, trim: (raw) => raw, isRequired, onChange, onAccess: (value) => access.push(value) };
      const running = new Mirror(cluster, options, stop.signal).run();
      running.catch(() => {});
      return { changes, access, running };
    }),
});

const touch = (server, job) => server.patch('jobs', job, { status: { active: 1 } });

test('it lists once, and then reports each change from a watch', async ({ mirror, jobs, server, clock }) => {
  const a = jobs.add('a');
  const { changes } = mirror();
  await clock.advance(SECOND);
  touch(server, jobs.add('b'));
  server.delete('jobs', a);
  await clock.advance(SECOND);
  expect(changes).toEqual(['a present', 'b present', 'b present', 'a deleted']);
  expect(server.requests.map(({ verb }) => verb)).toEqual(['list', 'watch']);
});

test('a cut watch resumes from its last event, and so repeats and misses nothing', async ({
  mirror,
  jobs,
  server,
  clock,
}) => {
  const { changes } = mirror();
  await clock.advance(SECOND);
  const a = jobs.add('a');
  await clock.advance(SECOND);
  server.cutWatches();
  server.delete('jobs', jobs.add('b'));
  await clock.advance(5 * SECOND);
  expect(changes).toEqual(['a present', 'b present', 'b deleted']);
  expect(server.received('watch').at(-1).query.get('resourceVersion')).toBe(a.metadata.resourceVersion);
  expect(server.received('list')).toHaveLength(1);
});

test('bookmarks keep a quiet watch ahead of compaction', async ({ mirror, jobs, server, clock }) => {
  const { changes } = mirror({ labelSelector: 'team=x' });
  await clock.advance(SECOND);
  jobs.add('other');
  server.compact();
  await clock.advance(HOUR);
  expect([changes, server.received('list').length]).toEqual([[], 1]);
});

test('after a 410 it lists again, and reports only what changed or vanished', async ({
  mirror,
  jobs,
  server,
  clock,
}) => {
  const [, changed, gone] = ['same', 'changed', 'gone'].map((name) => jobs.add(name));
  const { changes } = mirror();
  await clock.advance(5 * SECOND);
  server.cutWatches();
  touch(server, changed);
  server.delete('jobs', gone);
  jobs.add('gone');
  server.compact();
  await clock.advance(5 * SECOND);
  expect(changes.slice(3)).toEqual(['changed present', 'gone present', 'gone vanished']);
  expect(server.openWatches).toBe(1);
});

test('after an outage it resumes its watch, which alone shows what was deleted meanwhile', async ({
  mirror,
  jobs,
  server,
  clock,
}) => {
  const a = jobs.add('a');
  const { changes } = mirror({ isRequired: true });
  await clock.advance(5 * SECOND);
  server.goDown();
  await clock.advance(40 * SECOND);
  server.delete('jobs', a);
  server.comeBack();
  await clock.advance(10 * SECOND);
  expect(changes).toEqual(['a present', 'a deleted']);
});

test('while watching is forbidden it polls, and later it watches again', async ({ mirror, jobs, server, clock }) => {
  const allow = server.deny('watch jobs');
  const { changes } = mirror();
  await clock.advance(30 * SECOND);
  jobs.add('a');
  await clock.advance(3 * SECOND);
  expect(changes).toEqual(['a present']);
  expect(server.requests.length).toBeLessThan(30);
  allow();
  await clock.until(() => server.openWatches, 2 * MINUTE);
});

test('a forbidden list is reported, and tried again ever more rarely', async ({ mirror, jobs, server, clock }) => {
  jobs.add('a');
  const allow = server.deny('list jobs');
  const { changes, access } = mirror();
  await clock.advance(HOUR);
  expect(new Set(access)).toEqual(new Set(['forbidden']));
  expect(server.requests.length).toBeLessThan(15);
  allow();
  await clock.until(() => changes.length);
  expect(access.at(-1)).toBe('readable');
});

test('Workloads are absent on a cluster without Kueue', async ({ mirror, server, clock }) => {
  server.hasKueue = false;
  const { access } = mirror({ resource: 'workloads' });
  await clock.advance(SECOND);
  expect(access).toEqual(['absent']);
});

test.for([
  ['end at once', () => (response) => response.end()],
  ['send something other than JSON', () => (response) => response.end('<html>\n')],
  ['get a 500', failWith(500)],
  ['are throttled', throttle(1)],
])(
  'watches that %s cause no flood of requests, and no change is missed',
  async ([, fault], { mirror, jobs, server, clock }) => {
    server.intercept('watch', fault);
    const { changes } = mirror();
    await clock.advance(MINUTE);
    expect(server.requests.length).toBeLessThan(70);
    jobs.add('a');
    await clock.until(() => changes.length, 15 * SECOND);
  },
);

test('only a required mirror gives up in a long outage', async ({ mirror, jobs, server, clock }) => {
  const [required, optional] = [mirror({ isRequired: true }), mirror()];
  await clock.advance(5 * SECOND);
  server.goDown();
  await expect(finished(clock, required.running)).rejects.toMatchObject({ name: 'ContactLost' });
  jobs.add('a');
  server.comeBack();
  await clock.until(() => optional.changes.length, MINUTE);
});

test('its signal closes the watch', async ({ mirror, server, clock, stop }) => {
  const { running } = mirror();
  await clock.until(() => server.openWatches);
  stop.abort();
  await finished(clock, running);
  expect(server.openWatches).toBe(0);
});
