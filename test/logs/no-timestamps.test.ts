import { expect } from 'vitest';
import { SECOND } from '../support/fake-clock.ts';
import { expectSame, NO_WARNING, progressBar, test } from './helpers.ts';

test.for([
  ['', 'same\nsame\n\nsame\nend'],
  ['--timestamps', 'same\nsame\n\nsame\nend'],
  ['--since 1h', 'same\nsame\n\nsame\nend'],
  ['--tail 1', 'same\n\nsame\nend'],
  ['--tail 0', '\nsame\nend'],
])(
  'a log without timestamps is resumed by its length, with "%s"',
  async ([flags, stdout], { follow, log, clock, jobs, server }) => {
    log.ignoresTimestamps = true;
    log.print('same', 'same');
    const run = await follow(flags);
    server.goDown();
    log.print('', 'same');
    server.comeBack();
    await clock.advance(10 * SECOND);
    log.write('end');
    jobs.finish('train');
    await run.expect({ code: 0, stdout, stderr: NO_WARNING });
  },
);

test.for(['hello', '2026', `${progressBar(0, 640)}\n`])(
  'a log of one line without a timestamp is printed',
  async (text, { log, jobs, kjob }) => {
    log.ignoresTimestamps = true;
    log.write(text);
    jobs.finish('train');
    expectSame((await kjob('logs train').expect({ code: 0, stderr: '' })).stdout, text);
  },
);

test('its events have the time of their arrival', async ({ log, jobs, kjob }) => {
  log.ignoresTimestamps = true;
  log.print('one');
  jobs.finish('train');
  const run = await kjob('logs train -o json').expect({ code: 0 });
  expect(run.events('log')).toMatchObject([{ line: 'one', time: '2026-01-31T09:00:00.000Z' }]);
});

test('one that was replaced during an outage is printed, with a warning', async ({ follow, log, jobs, server }) => {
  log.ignoresTimestamps = true;
  log.print('1', '2');
  const run = await follow();
  server.goDown();
  log.rotate().print('7', '8', '9');
  server.comeBack();
  jobs.finish('train');
  await run.expect({ code: 0, stdout: '1\n2\n7\n8\n9\n', stderr: /may be missing/ });
});

test('--log-dir carries one on', async ({ log, jobs, kjob, sandbox }) => {
  log.ignoresTimestamps = true;
  const logs = (stdout) => kjob(`logs train --log-dir ${sandbox.dir}/saved`).expect({ code: 0, stdout, stderr: '' });
  log.print('same', 'same');
  await logs('same\nsame\n');
  log.print('same');
  jobs.finish('train');
  await logs('same\nsame\nsame\n');
});

test("no line is dropped where only the program's first line starts with a time", async ({ log, jobs, kjob }) => {
  log.ignoresTimestamps = true;
  log.print('2026-01-31T09:00:00Z starting', 'Traceback', '  line 1');
  jobs.finish('train');
  await kjob('logs train').expect({ code: 0, stdout: /starting\nTraceback\n {2}line 1\n$/ });
});
