import { expect } from 'vitest';
import { afterEffect, failWith, reset } from '../support/api-server/faults.ts';
import { MINUTE } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run ddp --image=x --nodes=1 --retries=2';
const attemptOf = (server) =>
  Number(server.get('jobs', 'ddp')?.spec.template.metadata.annotations['kubectl-kjob/restart-attempt']);
const jobWrites = (server) =>
  server.writes.filter((write) => write.includes(' jobs ')).map((write) => write.split(' ')[0]);

/** Each attempt prints its number, runs for a minute, and exits with the next of these codes. */
function runAttempts({ server, jobs, clock }, codes) {
  jobs.onCreate((name) => {
    const attempt = attemptOf(server);
    const { uid } = jobs.start(name, `attempt ${attempt}`).metadata.ownerReferences[0];
    const isCurrent = () => server.get('jobs', name)?.metadata.uid === uid;
    clock.setTimer(MINUTE, () => isCurrent() && jobs.finish(name, { exitCode: codes[attempt] }));
  });
}

test('all ranks start again until they succeed, and each attempt is printed once', async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  const stderr = /attempt 1 of 3 failed: .*exited with code 3; restarting all ranks\n[^]*succeeded/;
  await kjob(RUN).expect({ code: 0, stdout: 'attempt 0\nattempt 1\n', stderr });
  expect(jobWrites(server)).toEqual(['create', 'delete', 'create']);
  const job = server.get('jobs', 'ddp');
  expect(server.get('services', 'ddp').metadata.ownerReferences[0].uid).toBe(job.metadata.uid);
  expect(job.spec.template.spec.containers[0].env).toContainEqual({
    name: 'KJOB_RESTART_ATTEMPT',
    valueFrom: { fieldRef: { fieldPath: "metadata.annotations['kubectl-kjob/restart-attempt']" } },
  });
});

test("the last attempt's code is the exit code, with one end event, and --rm removes it", async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  runAttempts({ server, jobs, clock }, [3, 4, 5]);
  const run = await kjob(`${RUN} --rm -o json`).expect({ code: 5 });
  expect(run.events('created')).toHaveLength(3);
  expect(run.events('end')).toMatchObject([{ exitCode: 5, uid: run.events('created')[2].uid }]);
  expect([server.names('jobs'), server.names('services')]).toEqual([[], []]);
});

test('lost replies during a restart make one Job', async ({ kjob, server, jobs, clock }) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  const run = kjob(RUN);
  await clock.until(() => run.stdout !== '');
  server.intercept('delete jobs', afterEffect(reset), { times: 1 });
  server.intercept(
    (request) => request.verb === 'create' && request.resource === 'jobs' && !request.isDryRun,
    afterEffect(reset),
    { times: 1 },
  );
  await run.expect({ code: 0, stdout: 'attempt 0\nattempt 1\n' });
  expect(jobWrites(server).filter((verb) => verb === 'create')).toHaveLength(2);
});

test('--reattach goes on counting where an interrupted run stopped', async ({ kjob, server, jobs, clock }) => {
  runAttempts({ server, jobs, clock }, [3, 4, 5]);
  const first = kjob(`${RUN} --reattach`);
  await clock.until(() => first.stdout.includes('attempt 1'));
  first.interrupt();
  await first.expect({ code: 130, stderr: /only an attached run restarts.*--reattach/ });
  await clock.advance(2 * MINUTE);
  await kjob(`${RUN} --reattach`).expect({ code: 5, stdout: 'attempt 1\nattempt 2\n' });
  await kjob(`${RUN} --reattach`).expect({ code: 5, stdout: 'attempt 2\n' });
  await kjob(`${RUN} --reattach --retries=3`).expect({ code: 125, stderr: /restarts/ });
});

test('two clients of one run restart it once', async ({ kjob, server, jobs, clock }) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  let created = 0;
  jobs.onCreate(() => created++);
  const runs = [kjob(`${RUN} --reattach`), kjob(`${RUN} --reattach`)];
  for (const run of runs) await run.expect({ code: 0, stdout: 'attempt 0\nattempt 1\n' });
  expect(created).toBe(2);
});

test('Ctrl-C between two attempts leaves the next one running', async ({ kjob, server, jobs, clock }) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  const run = kjob(RUN);
  server.intercept('delete jobs', (_request, { serve }) => (run.interrupt(), serve()));
  await run.expect({ code: 130, stderr: /is left running/ });
  expect(attemptOf(server)).toBe(1);
});

test('--timeout covers all attempts', async ({ kjob, server, jobs, clock }) => {
  runAttempts({ server, jobs, clock }, [3, 3, 3]);
  const run = await kjob(`${RUN} --timeout=90s`).expect({ code: 124 });
  expect([Math.round(run.seconds), attemptOf(server)]).toEqual([90, 1]);
});

test('a later attempt may wait past --queue-timeout, and is not deleted as never started', async ({
  kjob,
  server,
  jobs,
}) => {
  jobs.onCreate((name) => (attemptOf(server) === 0 ? jobs.finish(name, { exitCode: 3 }) : jobs.enqueue(name)));
  await kjob(`${RUN} --queue-timeout=10s --timeout=1m`).expect({ code: 124, stderr: /--timeout of 1m/ });
  expect(attemptOf(server)).toBe(1);
});

test('a preemption, a deadline and a deletion restart nothing', async ({ kjob, server, jobs, clock }) => {
  const preempted = kjob(RUN);
  await clock.until(() => server.get('services', 'ddp'));
  jobs.enqueue('ddp');
  jobs.start('ddp');
  await clock.advance(1000);
  jobs.preempt('ddp');
  await clock.advance(MINUTE);
  const conditions = [{ type: 'Failed', status: 'True', reason: 'DeadlineExceeded' }];
  server.patch('jobs', server.get('jobs', 'ddp'), { status: { conditions } });
  await preempted.expect({ code: 124 });

  const deleted = kjob('run other --image=x --nodes=1 --retries=2');
  await clock.until(() => server.get('services', 'other'));
  await kjob('delete other').expect({ code: 0 });
  await deleted.expect({ code: 143 });
  expect(jobWrites(server)).toEqual(['create', 'create', 'delete']);
});

test('a failed attempt that someone else deletes is the last', async ({ kjob, server, jobs, clock }) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  const isAfterFailure = (request) =>
    request.verb === 'get' && request.resource === 'jobs' && server.get('jobs', 'ddp')?.status?.failed;
  server.intercept(
    isAfterFailure,
    (_request, { serve }) => (server.delete('jobs', server.get('jobs', 'ddp')), serve()),
  );
  await kjob(RUN).expect({ code: 3, stderr: /not restarted: someone else deleted job\/ddp/ });
  expect(server.names('jobs')).toEqual([]);
});

test('where the server refuses the next attempt, the failed one stays and its code stands', async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  const run = kjob(RUN);
  await clock.until(() => run.stdout !== '');
  server.intercept('create jobs', failWith(403, 'Forbidden', 'denied by policy'));
  await run.expect({ code: 3, stderr: /the ranks were not restarted: .*denied by policy/ });
  expect(attemptOf(server)).toBe(0);
});

test('it is refused where nothing could restart it', async ({ kjob, server }) => {
  await kjob(`${RUN} --detach`).expect({ code: 125, stderr: /Leave out --detach/ });
  server.deny('delete jobs');
  await kjob(RUN).expect({ code: 125, stderr: /you may not delete jobs/ });
  expect(server.writes).toEqual([]);
});

test('a copy starts from its first attempt, with the same retries unless others are given', async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  runAttempts({ server, jobs, clock }, [3, 0]);
  await kjob(RUN).expect({ code: 0 });
  const copyOf = async (flags) => {
    const [job] = (await kjob(`run copy --from=job/ddp --dry-run -ojson${flags}`).expect({ code: 0 })).json.items;
    const { metadata, spec } = job.spec.template;
    const variables = spec.containers[0].env.filter(({ name }) => name === 'KJOB_RESTART_ATTEMPT');
    return [
      job.metadata.annotations['kubectl-kjob/max-restarts'],
      metadata.annotations?.['kubectl-kjob/restart-attempt'],
      variables.length,
    ];
  };
  expect(await copyOf('')).toEqual(['2', '0', 1]);
  expect(await copyOf(' --retries=5')).toEqual(['5', '0', 1]);
  expect(await copyOf(' --retries=0')).toEqual([undefined, undefined, 0]);
});

test('--reattach follows a Job that was submitted without --retries, and restarts it', async ({
  kjob,
  server,
  jobs,
}) => {
  await kjob('run ddp --image=x --nodes=1 -d').expect({ code: 0 });
  jobs.finish('ddp', { exitCode: 3 });
  jobs.runEach(MINUTE);
  await kjob(`${RUN} --reattach`).expect({ code: 0 });
  expect(attemptOf(server)).toBe(1);
});

test("each point of a sweep restarts by itself, and keeps the sweep's code", async ({
  kjob,
  server,
  jobs,
  sandbox,
}) => {
  sandbox.write('project/file', 'code');
  const started = [];
  jobs.runEach(MINUTE, (name) => {
    expect(server.names('configmaps').filter((each) => !each.includes('anchor'))).toHaveLength(1);
    return { exitCode: started.push(name) === 1 ? 3 : 0 };
  });
  await kjob(`${RUN} --matrix=A=1,2 --max-active=1 --code=${sandbox.dir}/project`).expect({ code: 0 });
  expect(started).toEqual(['ddp-0', 'ddp-0', 'ddp-1']);
});
