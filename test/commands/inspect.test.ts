import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { test } from '../support/in-process.ts';

function oneOfEach(jobs) {
  for (const name of ['a', 'b', 'c', 'd', 'e', 'f']) jobs.add(name);
  jobs.enqueue('a');
  jobs.enqueue('b');
  jobs.schedule('c', 'ImagePullBackOff');
  jobs.start('d');
  jobs.finish('e');
  jobs.finish('f', { exitCode: 9 });
}

const EACH = [
  { name: 'a', state: 'queued', queue: { name: 'main', position: 1 } },
  { name: 'b', state: 'queued', queue: { name: 'main', position: 2 } },
  { name: 'c', state: 'stuck' },
  { name: 'd', state: 'running' },
  { name: 'e', state: 'succeeded', exitCode: 0 },
  { name: 'f', state: 'failed', exitCode: 9 },
];

test('list reads every page, with no watch and no request for each Job', async ({ jobs, kjob, server }) => {
  oneOfEach(jobs);
  server.maxPageSize = 4;
  const run = await kjob('list -o json').expect({ code: 0 });
  expect(run.json.items).toMatchObject(EACH);
  expect([server.received('watch'), server.received('get jobs,pods,workloads')]).toEqual([[], []]);
  expect(server.received('list').length).toBeLessThan(8);
});

test('status says of each Job what list does, with no watch', async ({ jobs, kjob, server }) => {
  oneOfEach(jobs);
  for (const expected of EACH)
    expect((await kjob(`status ${expected.name} -o json`).expect({ code: 0 })).json).toMatchObject(expected);
  expect([server.received('watch'), server.writes]).toEqual([[], []]);
});

test('list filters by state, queue and submitter', async ({ jobs, kjob }) => {
  oneOfEach(jobs);
  await kjob('run own --image busybox:1.35 -d').expect({ code: 0 });
  await kjob('list -o name --state stuck,failed').expect({ code: 0, stdout: 'job.batch/c\njob.batch/f\n' });
  await kjob('list -o name --queue main').expect({ code: 0, stdout: 'job.batch/a\njob.batch/b\n' });
  await kjob('list -o name --mine').expect({ code: 0, stdout: 'job.batch/own\n' });
});

test("status retries the list of pods, without which a failed Job's code would be wrong", async ({
  jobs,
  kjob,
  server,
}) => {
  oneOfEach(jobs);
  server.intercept('list pods', failWith(503), { times: 5 });
  expect((await kjob('status f -o json').expect({ code: 0 })).json.exitCode).toBe(9);
});

test.for(['pods', 'events', 'workloads'])(
  'list works without %s, and says what it lacks',
  async (resource, { jobs, kjob, server }) => {
    oneOfEach(jobs);
    server.deny(`* ${resource}`);
    const run = await kjob('list -o json').expect({ code: 0, stderr: new RegExp(resource, 'i') });
    expect(run.json.items).toHaveLength(6);
  },
);

test('status finds in the events why a Job has no pod', async ({ jobs, kjob, server }) => {
  const { name, uid } = jobs.add('train').metadata;
  const message = 'Error creating: pods "train-0" is forbidden: exceeded quota: small';
  server.put('events', {
    metadata: { name: 'train.1' },
    involvedObject: { kind: 'Job', name, uid },
    type: 'Warning',
    reason: 'FailedCreate',
    message,
    lastTimestamp: new Date(server.clock.now()).toISOString(),
  });
  expect((await kjob('status train -o json').expect({ code: 0 })).json.message).toContain('exceeded quota');
  expect((await kjob('list -o json').expect({ code: 0 })).json.items[0].message).toContain('exceeded quota');
});

test('doctor reports exactly the permissions that are missing', async ({ kjob, server }) => {
  server.deny('get pods/log');
  const run = await kjob('doctor -o json').expect({ code: 0 });
  expect(run.json.permissions.filter(({ allowed }) => !allowed)).toMatchObject([{ verb: 'get', resource: 'pods/log' }]);
});
