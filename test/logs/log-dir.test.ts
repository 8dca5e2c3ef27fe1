import * as fs from 'node:fs';
import { expect, vi } from 'vitest';
import { precededBy } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { expectSame, NO_WARNING, progressBar, test as logTest } from './helpers.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return {
    ...real,
    writeSync: vi.fn(real.writeSync),
    readdirSync: vi.fn(real.readdirSync),
    readSync: vi.fn(real.readSync),
  };
});

const test = logTest.extend<{ flag: string; deleteJob: () => void }>({
  flag: ({ sandbox }, use) => use(`--log-dir ${sandbox.dir}/saved`),
  deleteJob: ({ server, jobs }, use) =>
    use(() => {
      server.remove('pods', jobs.pod('train'));
      server.remove('jobs', server.get('jobs', 'train'));
    }),
});

const failOnce = (name: 'writeSync' | 'readdirSync' | 'readSync', code: string) =>
  vi.mocked(fs[name]).mockImplementationOnce(() => {
    throw Object.assign(new Error(code), { code });
  });

test('a log that was not saved to its end says so once the cluster has lost it', async ({
  follow,
  log,
  kjob,
  flag,
  deleteJob,
}) => {
  log.print('one').write('unfinished');
  const run = await follow(flag);
  run.interrupt();
  await run.expect({ code: 130 });
  deleteJob();
  await kjob(`logs train ${flag}`).expect({ code: 0, stdout: 'one\nunfinished', stderr: /not saved to its end/ });
});

test('a gap is reported again, at the same line, on every replay', async ({
  follow,
  log,
  kjob,
  flag,
  server,
  clock,
  jobs,
  deleteJob,
}) => {
  log.print('one');
  const run = await follow(flag);
  server.goDown();
  await clock.advance(SECOND);
  log.print('lost').rotate().print('three');
  server.comeBack();
  jobs.finish('train');
  await run.expect({ code: 0 });
  for (const before of [() => {}, deleteJob]) {
    before();
    const again = await kjob(`logs train -o json ${flag}`).expect({ code: 0 });
    expect(again.events().map(({ type, line }) => line ?? type)).toEqual(['one', 'gap', 'three']);
  }
});

test('the log of a preempted pod that was followed to its end is saved as whole', async ({
  follow,
  log,
  kjob,
  flag,
  jobs,
  clock,
}) => {
  log.print('first attempt');
  const run = await follow(flag);
  jobs.preempt('train');
  await clock.advance(MINUTE);
  jobs.start('train', 'second attempt');
  jobs.finish('train');
  const expected = { code: 0, stdout: 'first attempt\nsecond attempt\n', stderr: NO_WARNING };
  await run.expect(expected);
  await kjob(`logs train ${flag}`).expect(expected);
});

test.for([false, true])(
  'an unfinished line is saved, and continued with no repeat (rotated: %s)',
  async (isRotated, { follow, log, kjob, flag, jobs, clock, sandbox }) => {
    log.print('one').write(progressBar(0, 320));
    const run = await follow(flag);
    if (isRotated) log.rotate();
    log.write(progressBar(320, 320));
    await clock.advance(SECOND);
    run.interrupt();
    await run.expect({ code: 130 });
    log.write(`${progressBar(640, 64)}\ntwo\n`);
    jobs.finish('train');
    const whole = `one\n${progressBar(0, 704)}\ntwo\n`;
    expectSame((await kjob(`logs train ${flag}`).expect({ code: 0, stderr: '' })).stdout, whole);
    expectSame(String(sandbox.read('saved/train/train-0/main.0.log')), whole);
  },
);

const FAULTS = {
  'a file where a folder should be': (sandbox) => sandbox.write('saved/job', ''),
  'a folder where the log should be': (sandbox) => sandbox.write('saved/job/job-0/main.0.log/file', ''),
  'a file where the metadata should be': (sandbox) => sandbox.write('saved/.kjob/job', ''),
  'an unreadable folder': () => failOnce('readdirSync', 'EACCES'),
  'a full disk': () => failOnce('writeSync', 'ENOSPC'),
};

test.for(Object.keys(FAULTS))(
  '%s is reported under --quiet, and costs neither logs nor verdict',
  async (fault, { kjob, jobs, flag, sandbox }) => {
    FAULTS[fault](sandbox);
    jobs.runEach(MINUTE, () => ({ exitCode: 3 }));
    const run = kjob(`run job --image busybox --quiet ${flag} -- true`);
    await run.expect({ code: 3, stdout: 'job began\n', stderr: /cannot use --log-dir/ });
  },
);

test('logs prints from the cluster what it cannot read from the folder', async ({ server, log, kjob, jobs, flag }) => {
  log.print('one', 'two');
  jobs.finish('train');
  await kjob(`logs train ${flag}`).expect({ code: 0 });
  server.intercept(
    'list pods',
    precededBy(() => failOnce('readSync', 'EIO')),
    { times: 1 },
  );
  await kjob(`logs train ${flag}`).expect({ code: 0, stdout: 'one\ntwo\n', stderr: /cannot use --log-dir/ });
});

test('logs prints all before it refuses a folder that cannot be created', async ({ log, kjob, flag, sandbox }) => {
  log.print('one');
  sandbox.write('saved', '');
  await kjob(`logs train ${flag}`).expect({ code: 125, stdout: 'one\n', stderr: /cannot write to --log-dir/ });
});

test.for(['', '{"version":1,"bytes":4,"anchor":{}}', '{"version":1,"bytes":4,"gaps":7}'])(
  'a log with the damaged metadata "%s" is matched by its length',
  async (metadata, { log, kjob, jobs, flag, sandbox }) => {
    log.print('one', 'two');
    jobs.finish('train');
    sandbox.write('saved/train/train-0/main.0.log', 'one\nt');
    sandbox.write('saved/.kjob/train/train-0/main.0.json', metadata);
    await kjob(`logs train ${flag}`).expect({ code: 0, stdout: 'one\ntwo\n', stderr: '' });
  },
);
