import { expect } from 'vitest';
import { failWith, throttle } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { shellJob } from '../support/jobs.ts';

const WITH_SECRET = 'run train --image busybox:1.35 --secret-env TOKEN=hunter2';
const settings = (rate) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { rate } });
const MANIFEST = {
  input: [settings('1'), shellJob('work', { name: 'train' })].map((one) => JSON.stringify(one)).join('\n---\n'),
};
const quota = failWith(403, 'Forbidden', 'forbidden: exceeded quota: small');
const realCreateOf = (resource) => (request) =>
  request.verb === 'create' && request.resource === resource && !request.isDryRun;

test('a Secret is created after its Job, and goes with it', async ({ jobs, kjob, server }) => {
  jobs.runEach(SECOND);
  await kjob(`${WITH_SECRET} --rm`).expect({ code: 0 });
  expect(server.writes).toEqual(['create jobs train', expect.stringMatching(/^create secrets/), 'delete jobs train']);
  expect(server.names('secrets')).toEqual([]);
});

test('a Secret that may not be created stops the Job from being created', async ({ kjob, server }) => {
  server.deny('create secrets');
  await kjob(WITH_SECRET).expect({ code: 125, stderr: /create secrets/ });
  expect(server.writes).toEqual([]);
});

test('a Secret that is refused after all takes the Job back, and its value is not printed', async ({
  kjob,
  server,
}) => {
  server.intercept(realCreateOf('secrets'), failWith(422, 'Invalid', 'data: Invalid value: "hunter2"'));
  const run = await kjob(WITH_SECRET).expect({ code: 125 });
  expect([server.writes.at(-1), server.names('jobs')]).toEqual(['delete jobs train', []]);
  expect(run.stderr).not.toContain('hunter2');
});

test('--reattach creates the Secret that an earlier run did not get to', async ({ kjob, server }) => {
  await kjob(`${WITH_SECRET} -d`).expect({ code: 0 });
  const [name] = server.names('secrets');
  server.delete('secrets', server.get('secrets', name));
  await kjob(`${WITH_SECRET} -d --reattach`).expect({ code: 0 });
  expect(server.get('secrets', name).metadata.ownerReferences).toMatchObject([
    { uid: server.get('jobs', 'train').metadata.uid },
  ]);
});

test("a manifest's ConfigMap is created before its Job", async ({ kjob, server }) => {
  await kjob('run -f - -d', MANIFEST).expect({ code: 0 });
  expect(server.writes).toEqual(['create configmaps settings', 'create jobs train']);
});

test('a ConfigMap that exists with other data is not overwritten', async ({ kjob, server }) => {
  server.put('configmaps', settings('2'));
  await kjob('run -f - -d', MANIFEST).expect({ code: 125, stderr: /settings/ });
  expect(server.writes).toEqual([]);
});

test('a Job that the dry run refuses leaves its ConfigMap uncreated', async ({ kjob, server }) => {
  server.intercept('create jobs', quota);
  await kjob('run -f -', MANIFEST).expect({ code: 125 });
  expect(server.writes).toEqual([]);
});

test.for([
  ['removes the ConfigMap that was created for it', []],
  ['keeps a ConfigMap that was there before', ['settings']],
])('a Job that is refused after all %s', async ([, before], { kjob, server }) => {
  if (before.length > 0) server.put('configmaps', settings('1'));
  server.intercept(realCreateOf('jobs'), quota);
  await kjob('run -f -', MANIFEST).expect({ code: 125, stderr: /exceeded quota/ });
  expect(server.writes).toContain('create jobs train');
  expect(server.names('configmaps')).toEqual(before);
});

test("a new Job waits until the garbage collector has taken the old one's Secret", async ({ kjob, server, clock }) => {
  await kjob(`${WITH_SECRET} -d`).expect({ code: 0 });
  server.remove('jobs', server.get('jobs', 'train'));
  const run = kjob(`${WITH_SECRET} -d`);
  await clock.advance(10 * SECOND);
  expect([run.code, server.names('jobs')]).toEqual([undefined, []]);
  server.delete('secrets', server.get('secrets', server.names('secrets')[0]));
  await run.expect({ code: 0 });
});

test('contact that is lost between the Job and its Secret gives 123', async ({ kjob, server }) => {
  server.intercept(realCreateOf('secrets'), throttle(1));
  await kjob(`${WITH_SECRET} --reconnect-timeout 10s`).expect({ code: 123, stderr: /--reattach/ });
  expect(server.names('jobs')).toEqual(['train']);
});
