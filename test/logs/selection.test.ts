import { expect } from 'vitest';
import { instancesOf } from '../../src/logs/instances.ts';
import { trim } from '../../src/objects/trim.ts';
import { HOUR, MINUTE } from '../support/fake-clock.ts';
import { test } from './helpers.ts';

test.for([
  ['completedIndexes', /the log of index 1 is missing: its pod was deleted/],
  ['failedIndexes', /the log of index 1 is missing: its pod was deleted/],
  ['failed', /the log of index 1 may be missing/],
])('--index of a deleted pod says so, by %s', async ([field, stderr], { jobs, server, kjob }) => {
  const job = jobs.add('array', { spec: { completionMode: 'Indexed', completions: 3, parallelism: 3 } });
  server.patch('jobs', job, { status: { [field]: field === 'failed' ? 1 : '0-1' } });
  await kjob('logs array --index 1').expect({ code: 0, stdout: '', stderr });
  if (field !== 'failed') await kjob('logs array --index 2').expect({ code: 0, stderr: /^(?![^]*missing)/ });
});

test('--failed of a deleted pod says so', async ({ log, jobs, server, kjob }) => {
  log.print('error');
  jobs.finish('train', { exitCode: 1 });
  await kjob('logs train --failed').expect({ code: 0, stdout: 'error\n', stderr: '' });
  server.remove('pods', jobs.pod('train'));
  await kjob('logs train --failed').expect({ code: 0, stdout: '', stderr: /1 failed pod are missing/ });
});

test("--since counts from the cluster's time, not this machine's", async ({ log, server, clock, kjob }) => {
  const clusterTime = (ago) => new Date(clock.now() - HOUR - ago);
  log.append(Buffer.from(`${clusterTime(10 * MINUTE).toISOString()} old\n${clusterTime(MINUTE).toISOString()} new\n`));
  server.intercept('get,list', async (_request, { serve }) => {
    const reply = await serve();
    return typeof reply === 'function' ? reply : { ...reply, headers: { date: clusterTime(0).toUTCString() } };
  });
  await kjob('logs train --since 5m').expect({ code: 0, stdout: 'new\n' });
});

test.for([
  [{}, {}, false],
  [{ restartPolicyRules: [{ action: 'Restart' }] }, {}, true],
  [{}, { restartPolicyRules: [{ action: 'Restart' }] }, false],
  [{}, { restartPolicyRules: [{ action: 'RestartAllContainers' }] }, true],
])('under restartPolicy Never, a container with %j beside one with %j may restart: %s', ([main, other, mayRestart]) => {
  const containers = [
    { name: 'main', restartPolicy: 'Never', ...main },
    { name: 'other', restartPolicy: 'Never', ...other },
  ];
  const status = { phase: 'Running', containerStatuses: [{ name: 'main', state: { running: {} } }] };
  expect(instancesOf(trim('pods', { spec: { restartPolicy: 'Never', containers }, status }))).toMatchObject([
    { mayRestart },
  ]);
});

test('a log that giving up cuts short is reported under --quiet, and the Job is kept', async ({
  kjob,
  jobs,
  server,
}) => {
  jobs.onCreate((name) => {
    const log = server.log(jobs.start(name).metadata.name);
    log.bytesPerSecond = 10;
    for (let number = 0; number < 100; number++) log.print(`${number}`);
  });
  const run = kjob('run slow --image busybox --timeout 5s --rm --quiet -- true');
  await run.expect({ code: 124, stderr: /kjob stopped waiting before it had read them/ });
  expect(server.writes).toEqual(['create jobs slow']);
});
