// The wrapper of --log-to under each shell, as process 1 of a PID namespace, as in a container.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BUSYBOX } from '../../build/paths.ts';
import { LOG_TO_SCRIPT } from '../../src/manifest/edits/log-to-script.ts';
import { until } from '../support/until.ts';
import { folderWith } from './planning.ts';

const AS_PROCESS_ONE = ['--user', '--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];
const hasNamespaces = spawnSync('unshare', [...AS_PROCESS_ONE, 'true']).status === 0;
const POD = { KJOB_LOG_POD: 'pod', KJOB_LOG_INDEX: '', KJOB_LOG_JOB_UID: 'uid', KJOB_LOG_PARENT_UID: '' };

describe.for([BUSYBOX, '/bin/dash', '/bin/bash'])('%s', (shell) => {
  function container({ skip }) {
    if (!hasNamespaces) skip('this needs Linux, with user namespaces');
    if (!existsSync(shell)) skip(`${shell} is not installed`);
    const root = folderWith({ 'pipes/old': '' });
    const [sh, folder] = [join(root, 'sh'), join(root, "lo g's $(x)")];
    symlinkSync(shell, sh);
    const [log, records] = [join(folder, 'pod.log'), join(folder, '.kjob/pod.jsonl')];
    function start(command, { env = {}, input = '', claimSize } = {}) {
      const program = typeof command === 'string' ? [sh, '-c', command] : command;
      const args = [folder, join(root, 'pipes'), '"container":"main"', 'pvc/data', '--', ...program];
      const wrapper = [sh, '-c', LOG_TO_SCRIPT.replaceAll('/bin/sh', sh), 'kjob-log-to', ...args];
      // Only the logs are on the small disk, so that the records can be read afterwards.
      const mount = `mkdir .kjob && mount -t tmpfs -o size=${claimSize} none "$0" && ln -s "$PWD/.kjob" "$0" && exec "$@"`;
      if (claimSize) wrapper.unshift('/bin/sh', '-c', mount, folder);
      const child = spawn('/usr/bin/unshare', [...AS_PROCESS_ONE, ...wrapper], {
        env: { PATH: '/usr/bin:/bin', ...POD, ...env },
        cwd: root,
        detached: true,
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const output = { stdout: '', stderr: '' };
      for (const name of Object.keys(output)) child[name].on('data', (data) => (output[name] += data));
      child.stdin.on('error', () => {}).end(input);
      return {
        ended: once(child, 'close').then(([code]) => ({ code, ...output })),
        async signal(name) {
          await until(() => output.stdout.includes('ready'));
          process.kill(Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8')), name);
        },
      };
    }
    return {
      folder,
      start,
      run: (command, options) => start(command, options).ended,
      saved: () => readFileSync(log, 'utf8'),
      records: () =>
        readFileSync(records, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
    };
  }

  test('both streams reach the log and the file in order, and a restart appends', async (context) => {
    const { run, saved, records } = container(context);
    const stdout = 'a\nb\nc';
    expect(await run('echo a; echo b >&2; printf c; exit 7')).toEqual({ code: 7, stdout, stderr: '' });
    expect(
      await run('echo d', { env: { KJOB_LOG_INDEX: '3', KJOB_LOG_PARENT_UID: 'parent', KJOB_LOG_RESTARTS: '1' } }),
    ).toMatchObject({
      code: 0,
    });
    expect(saved()).toBe('a\nb\ncd\n');
    const start = { version: 1, container: 'main', startedAt: expect.stringMatching(/^[\d-]{10}T[\d:]{8}Z$/) };
    expect(records()).toEqual([
      { ...start, index: null, jobUid: 'uid', offset: 0 },
      { exitCode: 7, complete: true },
      { ...start, index: 3, jobUid: 'parent', restartAttempt: 1, offset: 5 },
      { exitCode: 0, complete: true },
    ]);
  });

  test('stdin reaches the program', async (context) => {
    const { run, saved } = container(context);
    expect(await run('cat', { input: 'in\n' })).toEqual({ code: 0, stdout: 'in\n', stderr: '' });
    expect(saved()).toBe('in\n');
  });

  test('arguments, the environment and open descriptors are as without the wrapper', async (context) => {
    const { run } = container(context);
    const args = ['', 'a b', '$(exit 1)', '*', '\'"\n', '--'];
    expect((await run(['/usr/bin/printf', '[%s]', ...args])).stdout).toBe(args.map((one) => `[${one}]`).join(''));
    const { stdout } = await run(['/usr/bin/env'], { env: { PATH: '/nowhere', dir: 'mine' } });
    expect(stdout.match(/^(path|dir|kjob\w*)=.*/gim).sort()).toEqual(['PATH=/nowhere', 'dir=mine']);
    expect((await run(['/bin/ls', '/proc/self/fd'])).stdout.match(/^\d$/gm)).toEqual(['0', '1', '2', '3']);
    expect((await run(['/bin/grep', 'SigIgn', '/proc/self/status'])).stdout).toMatch(/\t0+\n/);
  });

  test.for(['SIGTERM', 'SIGINT'])('%s reaches the program, whose last lines are kept', async (name, context) => {
    const { start, saved } = container(context);
    const { ended, signal } = start(`trap 'seq 30000; exit 42' ${name.slice(3)}; sleep 999 & echo ready; wait`);
    await signal(name);
    const { code, stdout } = await ended;
    expect([code, stdout.endsWith('\n30000\n'), saved() === stdout]).toEqual([42, true, true]);
  });

  test('a program that a signal kills gives 128 plus its number, and nothing more is printed', async (context) => {
    const { start, run } = container(context);
    const { ended, signal } = start('echo ready; exec sleep 999');
    await signal('SIGTERM');
    expect(await ended).toEqual({ code: 143, stdout: 'ready\n', stderr: '' });
    expect(await run('kill -9 $$')).toEqual({ code: 137, stdout: '', stderr: '' });
    expect(await run(['absent'])).toMatchObject({ code: 127, stdout: expect.stringMatching(/absent.*not found/) });
  });

  test('`kill 0`, and children that outlive the program, lose no line and delay nothing', async (context) => {
    const { run, saved, records } = container(context);
    const script = `trap '' TERM; sleep 999 & kill 0; echo after; exit 3`;
    expect(await run(script)).toMatchObject({ code: 3, stdout: 'after\n' });
    expect([saved(), records()[1]]).toEqual(['after\n', { exitCode: 3, complete: true }]);
  });

  test('a claim that fills up is reported, and the program goes on', async (context) => {
    const { run, folder, records } = container(context);
    mkdirSync(folder);
    symlinkSync('../.kjob', join(folder, '.kjob'));
    const { code, stdout, stderr } = await run('seq 100000; exit 4', { claimSize: '64k' });
    expect([code, stdout.endsWith('\n100000\n')]).toEqual([4, true]);
    expect(stderr).toBe('kjob: the rest of this log is not saved to pvc/data: No space left on device\n');
    expect(records()[1]).toEqual({ exitCode: 4, complete: false });
  });

  test('where the file cannot be created, the program does not start', async (context) => {
    const { run, folder } = container(context);
    writeFileSync(folder, '');
    const stderr = 'kjob: the program was not started: --log-to cannot write to pvc/data: Not a directory\n';
    expect(await run('echo started')).toEqual({ code: 126, stdout: '', stderr });
  });
});
