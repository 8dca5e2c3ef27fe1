import { expect } from 'vitest';
import { failWith, precededBy } from '../support/api-server/faults.ts';
import { ok } from '../support/api-server/request.ts';
import { HOUR } from '../support/fake-clock.ts';
import { finished, test } from './connected.ts';

const JOBS = { resource: 'jobs', namespace: 'ml' };
const TRAIN = { ...JOBS, name: 'train' };

test('a list whose continue token expires begins again, and has each object once', async ({
  cluster,
  stop,
  jobs,
  server,
  clock,
}) => {
  const [a] = ['a', 'b', 'c', 'd', 'e'].map((name) => jobs.add(name));
  server.maxPageSize = 2;
  const expire = () => server.delete('jobs', a) && server.compact();
  server.intercept(({ query }) => query.has('continue'), precededBy(expire), { times: 1 });
  const { items } = await finished(clock, cluster.list(JOBS, stop.signal));
  expect(items.map(({ metadata }) => metadata.name)).toEqual(['b', 'c', 'd', 'e']);
});

test("the server's 404 means that there is no such object, but a proxy's does not", async ({
  cluster,
  stop,
  server,
  clock,
}) => {
  expect(await finished(clock, cluster.get(TRAIN, stop.signal))).toBeUndefined();
  server.intercept('get jobs', () => (response) => response.writeHead(404).end('default backend'));
  await expect(finished(clock, cluster.get(TRAIN, stop.signal))).rejects.toMatchObject({ code: 404 });
});

test.for([
  ['never', 1],
  ['briefly', 4],
])('a read that retries %s is tried %i times', async ([retry, tries], { cluster, stop, server, clock }) => {
  server.intercept('get jobs', failWith(503));
  await expect(finished(clock, cluster.get(TRAIN, stop.signal, retry))).rejects.toMatchObject({ code: 503 });
  expect(server.requests).toHaveLength(tries);
});

test('any other read is retried with backoff, until the outage has lasted too long', async ({
  cluster,
  stop,
  server,
  clock,
}) => {
  server.intercept('get jobs', failWith(503));
  await expect(finished(clock, cluster.get(TRAIN, stop.signal))).rejects.toMatchObject({ name: 'ContactLost' });
  expect(server.requests.at(-1).time - server.requests[0].time).toBeCloseTo(60_000, -3);
  expect(server.requests.length).toBeLessThan(25);
});

test.for(['..', 'a/status', 'a?watch=1'])(
  'the name %s stays one segment of the path',
  async (name, { cluster, stop, server, clock }) => {
    expect(await finished(clock, cluster.get({ ...JOBS, name }, stop.signal))).toBeUndefined();
    expect(server.requests).toMatchObject([{ verb: 'get', resource: 'jobs' }]);
    expect(server.requests[0].query.size).toBe(0);
  },
);

test("Kueue's version is remembered, but its absence is not", async ({ cluster, stop, server, clock }) => {
  const version = () => finished(clock, cluster.kueueVersion(stop.signal));
  server.hasKueue = false;
  expect(await version()).toBeUndefined();
  server.hasKueue = true;
  expect([await version(), await version(), server.requests.length]).toEqual(['v1beta2', 'v1beta2', 2]);
});

test("an older Kueue's Workloads are read at v1beta1", async ({ cluster, stop, server, clock }) => {
  server.intercept(
    ({ path }) => path === '/apis/kueue.x-k8s.io',
    () => ok({ versions: [{ version: 'v1beta1' }] }),
  );
  await finished(clock, cluster.list({ ...JOBS, resource: 'workloads' }, stop.signal));
  expect(server.requests.at(-1).path).toBe('/apis/kueue.x-k8s.io/v1beta1/namespaces/ml/workloads');
});

test("the time is the server's where this machine's differs", async ({ cluster, stop, server, clock }) => {
  const date = new Date(clock.now() + HOUR).toUTCString();
  server.intercept('get jobs', () => ({ code: 200, body: {}, headers: { date } }));
  await finished(clock, cluster.get(TRAIN, stop.signal));
  expect(cluster.now() - clock.now()).toBe(HOUR);
});
