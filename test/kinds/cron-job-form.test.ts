import { expect } from 'vitest';
import { HOUR } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

function addRun({ jobs, server }, cronJob, name, exitCode) {
  const ownerReferences = [{ kind: 'CronJob', name: cronJob, uid: cronJob }];
  server.patch('jobs', jobs.add(name), { metadata: { ownerReferences } });
  jobs.start(name, `this is ${name}`);
  jobs.finish(name, { exitCode, message: name });
}

test("cronjob/NAME is that CronJob's newest Job, which is named on stderr", async ({ jobs, server, clock, kjob }) => {
  addRun({ jobs, server }, 'ledger', 'ledger-9', 3);
  clock.jump(HOUR);
  addRun({ jobs, server }, 'ledger', 'by-hand', 0);
  clock.jump(HOUR);
  addRun({ jobs, server }, 'ledger-2', 'ledger-2-1', 4);
  server.deny('get cronjobs');
  const stderr = /the newest Job of cronjob\/ledger is job\/by-hand\n/;
  await kjob('wait cronjob/ledger').expect({ code: 0, stdout: '', stderr });
  await kjob('watch cronjob.batch/ledger').expect({ code: 0, stdout: 'this is by-hand\n', stderr });
  await kjob('logs cj/ledger').expect({ code: 0, stdout: 'this is by-hand\n', stderr });
  await kjob('result cj/ledger').expect({ code: 0, stdout: 'by-hand', stderr });
  expect((await kjob('status cj/ledger -o json').expect({ code: 0, stderr })).json.name).toBe('by-hand');
  await kjob('wait cj/ledger cj/ledger-2').expect({ code: 4 });
});

test.for(['delete', 'suspend', 'resume'])(
  '%s refuses it, and changes nothing',
  async (verb, { jobs, server, kjob }) => {
    addRun({ jobs, server }, 'ledger', 'ledger-1', 0);
    jobs.add('other');
    await kjob(`${verb} other cj/ledger`).expect({ code: 125, stderr: /does not take cronjob\/ledger/ });
    expect(server.writes).toEqual([]);
  },
);

test('the error tells a missing CronJob from one with no Job, and from a missing permission', async ({
  server,
  kjob,
}) => {
  await kjob('status cj/ledger').expect({ code: 125, stderr: /there is no CronJob named "ledger"/ });
  server.put('cronjobs', { metadata: { name: 'ledger' } });
  await kjob('logs cj/ledger --log-dir logs').expect({ code: 125, stderr: /no Job .* belongs to cronjob\/ledger/ });
  server.deny('list jobs');
  await kjob('status cj/ledger').expect({ code: 125, stderr: /you may not list jobs/ });
});

test('CronJobs are completed for the commands that take them', async ({ jobs, server, kjob }) => {
  server.put('cronjobs', { metadata: { name: 'ledger' } });
  jobs.add('load');
  await kjob('__complete logs cj/l').expect({ code: 0, stdout: 'cj/ledger\n:4\n' });
  await kjob('__complete wait job.batch/l').expect({ code: 0, stdout: 'job.batch/load\n:4\n' });
  await kjob('__complete delete cronjob/l').expect({ code: 0, stdout: ':4\n' });
});
