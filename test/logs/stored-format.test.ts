import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { putJob } from '../support/api-server/synthetic.ts';
import { test as inProcessTest } from '../support/in-process.ts';

// The first release wrote samples/version-1, for a Job that had ended and one that was running. It must never change.

const test = inProcessTest.extend<{ flag: string }>({
  async flag({ sandbox }, use) {
    cpSync(join(import.meta.dirname, 'samples', 'version-1'), join(sandbox.dir, 'saved'), { recursive: true });
    await use(`--log-dir ${sandbox.dir}/saved`);
  },
});

test('a whole log is printed with no warning', async ({ kjob, flag }) => {
  await kjob(`logs ended ${flag}`).expect({ code: 0, stdout: 'one\nno newline', stderr: '' });
});

test('an unfinished log is printed with a warning', async ({ kjob, flag }) => {
  await kjob(`logs running ${flag}`).expect({ code: 0, stdout: 'same\nsame\n', stderr: /not saved to its end/ });
});

test('an unfinished log is carried on', async ({ kjob, flag, server }) => {
  server.log('running-0').append(Buffer.from('2026-01-31T09:00:01.100000000Z same\n'.repeat(3)));
  putJob(server, 'running', { state: 'succeeded' });
  await kjob(`logs running ${flag}`).expect({ code: 0, stdout: 'same\nsame\nsame\n', stderr: '' });
});
