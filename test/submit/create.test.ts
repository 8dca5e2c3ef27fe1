import { expect } from 'vitest';
import {
  afterEffect,
  delayReply,
  delayRequest,
  failWith,
  hang,
  precededBy,
  reset,
  throttle,
} from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35';
const ONCE = { times: 1 };

test('run creates one Job, prints its lines, gives its code and keeps it', async ({ jobs, kjob, server }) => {
  jobs.runEach(5 * SECOND, () => ({ exitCode: 7 }));
  await kjob(`${RUN} -- echo hello`).expect({ code: 7, stdout: 'train began\n' });
  expect(server.writes).toEqual(['create jobs train']);
  const [{ body, query }] = server.received('create jobs');
  expect(query.get('fieldValidation')).toBe('Strict');
  expect(body.metadata.annotations['kubectl-kjob/submitted-by']).toBe('test');
  expect(body.spec.template.spec.containers).toMatchObject([{ image: 'busybox:1.35', command: ['echo', 'hello'] }]);
});

test('--detach prints the name and opens no watch', async ({ kjob, server }) => {
  await kjob(`${RUN} --detach`).expect({ code: 0, stdout: /train\n$/ });
  expect([server.names('jobs'), server.received('watch')]).toEqual([['train'], []]);
});

test.for(['client', 'server'])('--dry-run=%s creates nothing', async (mode, { kjob, server }) => {
  await kjob(`${RUN} --secret-env A=b --dry-run=${mode}`).expect({ code: 0, stdout: /job\/train/ });
  expect(server.writes).toEqual([]);
  expect(server.received('create jobs,secrets')).toHaveLength(mode === 'server' ? 2 : 0);
});

test('a name that is taken is refused, and its Job is left alone even with --rm', async ({ jobs, kjob, server }) => {
  const theirs = jobs.add('train');
  await kjob(`${RUN} --rm`).expect({ code: 125, stderr: /already exists/ });
  expect(server.get('jobs', 'train')).toEqual(theirs);
});

test.for([
  ['a reset after it took effect', afterEffect(reset), 1],
  ['a 504 after it took effect', afterEffect(failWith(504, 'Timeout')), 1],
  ['a reset before it took effect', reset, 2],
  ['a 500 before it took effect', failWith(500), 2],
  ["a conflict on the namespace's quota", failWith(409, 'Conflict'), 2],
])(
  'a create that meets %s makes one Job, which is followed as our own',
  async ([, fault, creates], { jobs, kjob, server }) => {
    server.intercept('create jobs', fault, ONCE);
    jobs.runEach(5 * SECOND, () => ({ exitCode: 7 }));
    const run = await kjob(`${RUN} --rm -o json`).expect({ code: 7 });
    expect(run.events('created')).toMatchObject([{ reattached: false }]);
    expect(server.writes).toEqual([...Array(creates).fill('create jobs train'), 'delete jobs train']);
  },
);

test("after a lost create, a rival's Job of the same submission is not taken for our own", async ({ kjob, server }) => {
  server.intercept('create jobs', reset, ONCE);
  const ours = kjob(`${RUN} --rm`);
  const rival = ({ body }) => {
    const annotations = { ...body.metadata.annotations, 'kubectl-kjob/nonce': 'of-the-rival' };
    server.put('jobs', { ...body, metadata: { ...body.metadata, annotations } });
  };
  server.intercept(
    () => server.writes.length > 0,
    precededBy(() => rival(server.received('create jobs')[0])),
    ONCE,
  );
  await ours.expect({ code: 125, stderr: /already exists/ });
  expect(server.writes).toEqual(['create jobs train']);
});

test('the same command a second time is refused', async ({ kjob }) => {
  await kjob(`${RUN} -d`).expect({ code: 0 });
  await kjob(`${RUN} -d`).expect({ code: 125, stderr: /already exists/ });
});

test('a throttled create waits as long as Retry-After says', async ({ kjob, server }) => {
  server.intercept('create jobs', throttle(7), ONCE);
  await kjob(`${RUN} -d`).expect({ code: 0 });
  const [first, second] = server.received('create jobs');
  expect(second.time - first.time).toBeGreaterThanOrEqual(7 * SECOND);
});

test.for([
  [403, 'Forbidden', 'jobs.batch "train" is forbidden: exceeded quota: small'],
  [422, 'Invalid', 'Job.batch "train" is invalid: spec.template: Required value'],
])(
  'a create refused with %i is not repeated, and the error quotes the server',
  async ([code, reason, message], { kjob, server }) => {
    server.intercept('create jobs', failWith(code, reason, message));
    const run = await kjob(RUN).expect({ code: 125 });
    expect(run.stderr).toContain(message);
    expect(server.writes).toHaveLength(1);
  },
);

test('a create whose fate stays unknown gives 123, not 125', async ({ kjob, server, clock }) => {
  server.intercept('create jobs', afterEffect(hang));
  const run = kjob(`${RUN} --reconnect-timeout 20s`);
  await clock.until(() => server.get('jobs', 'train'));
  server.goDown();
  await run.expect({ code: 123, stderr: /kubectl kjob status train/ });
});

test('a lost create is not repeated once the TTL may have removed its Job', async ({ jobs, kjob, server, clock }) => {
  server.intercept('create jobs', afterEffect(hang), ONCE);
  const run = kjob(`${RUN} --ttl 5s`);
  await clock.until(() => server.get('jobs', 'train'));
  server.goDown();
  await clock.advance(20 * SECOND);
  server.delete('jobs', jobs.finish('train'));
  server.comeBack();
  await run.expect({ code: 123 });
  expect(server.writes).toEqual(['create jobs train']);
});

test('Ctrl-C during the create waits for its reply, so that --rm can delete the Job', async ({
  kjob,
  server,
  clock,
}) => {
  server.intercept('create jobs', delayReply(3 * SECOND));
  const run = kjob(`${RUN} --rm`);
  await clock.until(() => server.get('jobs', 'train'));
  run.interrupt();
  await run.expect({ code: 130 });
  expect(server.names('jobs')).toEqual([]);
});

test('Ctrl-C waits for a create that has not taken effect yet', async ({ kjob, server, clock }) => {
  server.intercept('create jobs', delayRequest(8 * SECOND));
  const run = kjob(`${RUN} --rm`);
  await clock.until(() => server.writes.length);
  run.interrupt();
  await run.expect({ code: 130 });
  expect(server.writes).toEqual(['create jobs train', 'delete jobs train']);
});

test('Ctrl-C during a create that is never answered gives 123 within seconds', async ({ kjob, server, clock }) => {
  server.intercept('create jobs', hang);
  const run = kjob(RUN);
  await clock.until(() => server.writes.length);
  run.interrupt();
  await run.expect({ code: 123 });
  expect(run.seconds).toBeLessThan(15);
});

test('a queue that does not exist is refused before anything is created', async ({ jobs, kjob, server }) => {
  jobs.addQueue('research');
  await kjob(`${RUN} --queue typo`).expect({ code: 125, stderr: /typo[^]*research/ });
  server.hasKueue = false;
  await kjob(`${RUN} --queue research`).expect({ code: 125, stderr: /Kueue/ });
  expect(server.writes).toEqual([]);
});

test('a server that cannot be reached is an error within 10 s', async ({ kjob, server }) => {
  server.goDown();
  const run = await kjob(RUN).expect({ code: 125 });
  expect(run.seconds).toBeLessThan(10);
});
