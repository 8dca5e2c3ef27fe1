import { expect } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const HOOK = { labels: { release: 'shop' } };

/** The last release's Job, which succeeded two hours ago. */
function addOldHook({ jobs, clock }, name = 'hook') {
  const job = jobs.add(name, HOOK);
  jobs.start(name, 'old');
  jobs.finish(name);
  clock.jump(2 * HOUR);
  return job;
}

async function runJob({ jobs, clock }, name, exitCode) {
  jobs.add(name, HOOK);
  jobs.start(name, `new ${name}`);
  await clock.advance(3 * SECOND);
  return jobs.finish(name, { exitCode });
}

test.for([
  ['wait hook', 5, ''],
  ['wait -l release=shop', 5, ''],
  ['watch hook', 5, 'new hook\n'],
  ['watch -l release=shop --prefix=never', 5, 'new hook\n'],
  ['logs -f hook', 0, 'new hook\n'],
  ['logs -f -l release=shop --prefix=never', 0, 'new hook\n'],
])("%s --next ignores the last release's Job", async ([line, code, stdout], { jobs, server, clock, kjob }) => {
  const old = addOldHook({ jobs, clock });
  jobs.add('unrelated');
  const run = kjob(`${line} --next`);
  await clock.until(() => /hook had already ended 2h ago, so --next ignores it\n.*waiting for /.test(run.stderr));
  server.delete('jobs', old);
  await runJob({ jobs, clock }, 'hook', 5);
  await run.expect({ code, stdout });
  expect(server.writes).toEqual([]);
});

test.for(['wait hook', 'wait hook --await', 'watch hook', 'logs -f hook'])(
  '%s says how long ago the Job had ended',
  async (line, { jobs, clock, kjob }) => {
    addOldHook({ jobs, clock });
    await kjob(line).expect({ code: 0, stderr: /job\/hook had already ended 2h ago; --next/ });
  },
);

test.for(['watch jobs', 'list,watch jobs'])('without %s it polls', async (denied, { jobs, server, clock, kjob }) => {
  server.deny(denied);
  const old = addOldHook({ jobs, clock });
  const run = kjob('wait hook --next');
  await clock.advance(10 * SECOND);
  server.delete('jobs', old);
  await runJob({ jobs, clock }, 'hook', 5);
  await run.expect({ code: 5 });
});

test.for([0, 1])(
  'a Job that comes, ends with %i and goes at once is not lost',
  async (exitCode, { jobs, server, clock, kjob }) => {
    const run = kjob('wait hook --await -o json');
    await clock.advance(SECOND);
    jobs.add('hook');
    server.delete('jobs', jobs.finish('hook', { exitCode }));
    await run.expect({ code: exitCode });
    expect(run.events('end')).toMatchObject([{ job: 'hook', state: exitCode ? 'failed' : 'succeeded' }]);
  },
);

test('nor is one that comes and goes during an outage', async ({ jobs, server, clock, kjob }) => {
  const run = kjob('wait hook --await');
  await clock.advance(5 * SECOND);
  server.goDown();
  server.delete('jobs', await runJob({ jobs, clock }, 'hook', 0));
  server.comeBack();
  await run.expect({ code: 0, stderr: /succeeded/ });
});

test('nor one that ends while the command is still connecting', async ({ jobs, server, clock, kjob }) => {
  server.goDown();
  const run = kjob('wait hook --next');
  await runJob({ jobs, clock }, 'hook', 5);
  server.comeBack();
  await run.expect({ code: 5 });
});

test.for([
  [true, 5],
  [false, 143],
])('an unfinished earlier Job is deleted; replaced: %s', async ([isReplaced, code], { jobs, server, clock, kjob }) => {
  const old = jobs.add('hook');
  const run = kjob('wait hook --next -o json');
  await clock.advance(SECOND);
  server.delete('jobs', old);
  await clock.advance(5 * SECOND);
  if (isReplaced) await runJob({ jobs, clock }, 'hook', 5);
  await run.expect({ code });
  expect(run.events('end')).toHaveLength(1);
});

test('a selector takes in hooks that run one after another', async ({ jobs, clock, kjob }) => {
  const run = kjob('wait -l release=shop --await');
  await clock.advance(SECOND);
  await runJob({ jobs, clock }, 'first', 0);
  await clock.advance(SECOND);
  await runJob({ jobs, clock }, 'second', 6);
  await run.expect({ code: 6, stderr: /first: succeeded[^]*second: failed/ });
});

test('several names are each waited for, and count in the order given', async ({ jobs, server, clock, kjob }) => {
  const run = kjob('wait late early --await');
  await clock.advance(SECOND);
  server.delete('jobs', await runJob({ jobs, clock }, 'early', 3));
  await clock.advance(MINUTE);
  await runJob({ jobs, clock }, 'late', 4);
  await run.expect({ code: 4, stderr: /early: failed/ });
});

test('--fail-fast does not wait for a name that has no Job yet', async ({ jobs, clock, kjob }) => {
  const run = kjob('wait never early --await --fail-fast');
  await runJob({ jobs, clock }, 'early', 3);
  await run.expect({ code: 3 });
});

test('a sweep that is submitted later is waited for whole', async ({ jobs, clock, kjob }) => {
  jobs.runEach(5 * SECOND, (name) => ({ exitCode: name === 'tune-2' ? 7 : 0 }));
  const [run, logs] = [kjob('wait tune --await'), kjob('logs -f tune --await --index 1')];
  await clock.advance(SECOND);
  kjob('run tune --image busybox:1.35 --matrix N=1,2,3 --max-active 1');
  await run.expect({ code: 7, stderr: /2 of 3 Jobs succeeded/ });
  await logs.expect({ code: 0, stdout: 'tune-1 began\n' });
});

test("cronjob/NAME --next takes that CronJob's next run", async ({ jobs, server, clock, kjob }) => {
  const addRun = (name, cronJob) => {
    const ownerReferences = [{ kind: 'CronJob', name: cronJob, uid: cronJob }];
    const { metadata, spec } = jobs.add(name);
    server.delete('jobs', { metadata });
    server.put('jobs', { metadata: { ...metadata, uid: name, ownerReferences }, spec });
  };
  server.put('cronjobs', { metadata: { name: 'ledger' }, spec: { suspend: true } });
  addRun('ledger-1', 'ledger');
  jobs.finish('ledger-1');
  const run = kjob('wait cj/ledger --next');
  await clock.until(() => /waiting for a Job of cronjob\/ledger[^]*is suspended/.test(run.stderr));
  addRun('other-1', 'other');
  addRun('ledger-2', 'ledger');
  await clock.advance(SECOND);
  jobs.finish('ledger-2', { exitCode: 6 });
  await run.expect({ code: 6, stderr: /job\/ledger-2 was created/ });
});

test.for([
  ['wait hook', false],
  ['logs -f cronjob/typo', false],
  ['watch -l a=b', false],
  ['watch hook', true],
])('%s --await heeds --timeout (terminal: %s)', async ([line, tty], { kjob }) => {
  const run = kjob(`${line} --await --timeout 1m`, { tty });
  await run.expect({ code: 124, stderr: /the --timeout of 1m has passed: still waiting for/ });
  expect(run.seconds).toBeCloseTo(60, 0);
});

test('--timeout counts the wait for the Job and its run together', async ({ jobs, clock, kjob }) => {
  const run = kjob('wait hook --await --timeout 1m');
  await clock.advance(40 * SECOND);
  jobs.add('hook');
  await run.expect({ code: 124, stderr: /the --timeout of 1m has passed/ });
  expect(run.seconds).toBeCloseTo(60, 0);
});

test('the live view opens on the new Job, and exits with its outcome', async ({ jobs, server, clock, kjob }) => {
  const old = addOldHook({ jobs, clock });
  const run = kjob('watch hook --next', { tty: true });
  await clock.until(() => /waiting for job\/hook/.test(run.stderr));
  expect(run.stdout).toBe('');
  server.delete('jobs', old);
  await runJob({ jobs, clock }, 'hook', 5);
  await expect
    .poll(() => clock.advance(SECOND).then(() => run.stdout), { timeout: 20_000 })
    .toMatch(/new hook[^]*failed|failed[^]*new hook/);
  run.stdin.write('q');
  await run.expect({ code: 5 });
});

test('Ctrl-C, a missing permission and flags that cannot work end the wait', async ({ server, clock, kjob }) => {
  const run = kjob('wait hook --await');
  await clock.advance(SECOND);
  run.interrupt();
  await run.expect({ code: 130 });
  await kjob('watch --next').expect({ code: 125, stderr: /--next needs a Job/ });
  await kjob('watch -A -l a=b --await').expect({ code: 125, stderr: /Use -n/ });
  await kjob('logs hook --next').expect({ code: 125, stderr: /only with --follow/ });
  server.deny('list jobs');
  await kjob('wait cj/ledger --next').expect({ code: 125, stderr: /may not list jobs/ });
});
