import { text } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { isBareInterpreter } from '../../src/commands/common/stdin-flags.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run dev --image busybox:1.35';
const mainOf = (job) => job.spec.template.spec.containers[0];

describe('exec', () => {
  test('waits for a pod, says why, and exits with the code', async ({ server, jobs, kjob, clock }) => {
    jobs.add('train');
    jobs.enqueue('train');
    server.onStream('exec', async (stream) => (await stream.send(1, await text(stream.input)), stream.exit(9)));
    const run = kjob('exec train -i -- cat', { input: 'piped' });
    await clock.until(() => /queued in main/.test(run.stderr));
    jobs.start('train');
    await run.expect({ code: 9, stdout: 'piped' });
  });

  test.for([
    [
      'a cut connection',
      (stream) => stream.cut(),
      123,
      /outcome is unknown: the connection broke.*may still be running/,
    ],
    ['a preemption', (stream, jobs) => (jobs.preempt('train'), stream.exit(137)), 137, /killed: .*preempted/],
    [
      'a missing program',
      (stream) => stream.endWith({ message: 'OCI runtime exec failed: no x' }),
      126,
      /could not start.*no x/,
    ],
  ])('explains %s', async ([, act, code, stderr], { server, jobs, kjob }) => {
    jobs.add('train');
    jobs.enqueue('train');
    jobs.start('train');
    const streams = server.onStream('exec', (stream) => act(stream, jobs));
    await kjob('exec train -- x').expect({ code, stderr });
    expect(streams).toHaveLength(1);
  });

  test('without a command opens a shell, and restores the terminal when it is cut', async ({
    server,
    jobs,
    kjob,
    clock,
  }) => {
    jobs.add('train');
    jobs.start('train');
    await kjob('exec train').expect({ code: 125, stderr: /needs a command/ });
    const streams = server.onStream('exec', (stream) => stream.send(1, '\x1b[?1049h'));
    const run = kjob('exec train', { tty: true });
    await clock.until(() => run.stdout);
    expect([run.isRaw, streams[0].sizes]).toEqual([true, [{ Width: 120, Height: 40 }]]);
    streams[0].cut();
    await run.expect({ code: 123, stdout: '\x1b[?1049h\x1b[?1049l' });
    expect(run.isRaw).toBe(false);
  });
});

describe('run -i', () => {
  test('gives each attempt the whole input', async ({ server, jobs, kjob, clock }) => {
    const inputs = [];
    server.onStream('attach', async (stream) => inputs.push(await text(stream.input)));
    jobs.addQueue();
    jobs.onCreate((name) => (jobs.enqueue(name), jobs.start(name, 'early')));
    const run = kjob(`${RUN} --queue main -i -- sh`, { input: 'exit 3\n' });
    await clock.until(() => inputs.length === 1);
    expect(mainOf(server.get('jobs', 'dev'))).toMatchObject({ stdin: true, stdinOnce: true, command: ['sh'] });
    jobs.preempt('dev');
    jobs.start('dev');
    await clock.until(() => inputs.length === 2);
    jobs.finish('dev', { exitCode: 3 });
    await run.expect({ code: 3, stdout: 'early\n', stderr: /sending stdin again/ });
    expect(inputs).toEqual(['exit 3\n', 'exit 3\n']);
  });

  test('a Job that succeeds on input that was cut is no success, and is kept', async ({ server, jobs, kjob }) => {
    server.onStream('attach', (stream) => (stream.cut(), jobs.finish('dev')));
    jobs.onCreate((name) => jobs.start(name));
    await kjob(`${RUN} --rm -i -- wc`, { tty: true }).expect({ code: 123, stderr: /before all of stdin was sent/ });
    expect(server.names('jobs')).toEqual(['dev']);
  });

  test.for([
    ['-i --array 2', /--stdin cannot be used with --array/],
    ['-t -o json', /--output cannot go with --tty/],
    ['-i --env-file -', /cannot be both/],
    ['-i', /you may not get pods\/attach/],
  ])('%s is refused before anything is created', async ([flags, stderr], { server, kjob }) => {
    server.deny('get pods/attach');
    await kjob(`${RUN} ${flags}`).expect({ code: 125, stderr });
    expect(server.writes).toEqual([]);
  });

  test('an interpreter without it gets a warning', async ({ kjob }) => {
    await kjob(`${RUN} --dry-run -- sh`, { input: 'exit 3' }).expect({ code: 0, stderr: /sh gets no input.*add -i\n/ });
    const lines = ['/bin/bash -e', 'python3.12 -', 'sh -c true', 'python train.py', 'shred'];
    expect(lines.map((line) => isBareInterpreter(line.split(' ')))).toEqual([true, true, false, false, false]);
  });

  test("Slurm's -t is not taken for a name", ({ kjob }) =>
    kjob('run -t 90 --image busybox:1.35').expect({ code: 125, stderr: /--deadline=90m/ }));
});

describe('shell', () => {
  test('outlives a cut and a preemption, and is deleted at its end', async ({ server, jobs, kjob, clock }) => {
    const streams = server.onStream('attach');
    jobs.addQueue();
    jobs.onCreate((name) => (jobs.enqueue(name), jobs.start(name, 'early')));
    const run = kjob('shell dev --image busybox:1.35 --queue main', { tty: true });
    await clock.until(() => streams[0]?.sizes.length);
    expect(server.get('jobs', 'dev').spec).toMatchObject({ activeDeadlineSeconds: 8 * 3600, backoffLimit: 0 });

    jobs.print('dev', 'live');
    await streams[0].send(1, 'live\r\n');
    await clock.until(() => run.stdout.includes('live'));
    server.goDown();
    jobs.print('dev', 'meanwhile');
    await clock.until(() => /attaching again/.test(run.stderr));
    run.stdin.write('typed');
    server.comeBack();
    await clock.until(() => streams[1]?.input.readableLength);
    expect([`${streams[1].input.read()}`, run.isRaw]).toEqual(['typed', true]);

    jobs.preempt('dev');
    streams[1].exit(0);
    await clock.until(() => /preempted/.test(run.stderr));
    expect(run.isRaw).toBe(false);
    jobs.start('dev');
    await clock.until(() => streams[2]?.sizes.length);
    streams[2].exit(0);
    jobs.finish('dev', { exitCode: 7 });
    await run.expect({ code: 7, stdout: 'early\r\nlive\r\nmeanwhile\r\n', stderr: /started anew[^]*deleted job\/dev/ });
    expect(run.isRaw).toBe(false);
  });

  test('Ctrl-P Ctrl-Q leaves the Job, and attach returns to it', async ({ server, jobs, kjob, clock }) => {
    const streams = server.onStream('attach');
    jobs.onCreate((name) => jobs.start(name, 'early'));
    const first = kjob('shell dev --image busybox:1.35', { tty: true });
    await clock.until(() => first.isRaw);
    first.stdin.write('\x10\x11');
    await first.expect({ code: 0, stderr: /Pick it up again with: kubectl kjob attach dev/ });

    const second = kjob('attach dev', { tty: true });
    await clock.until(() => streams[1]?.sizes.length === 3);
    expect(streams[1].sizes.map(({ Width }) => Width)).toEqual([120, 121, 120]);
    second.interrupt(143);
    await second.expect({ code: 143, stdout: 'early\r\n' });
    expect([first.isRaw, second.isRaw, server.names('jobs')]).toEqual([false, false, ['dev']]);
  });

  test("takes a file's defaults, but for those that are meant for a run", async ({ sandbox, kjob }) => {
    sandbox.env.XDG_CONFIG_HOME = sandbox.dir;
    sandbox.write(
      'kjob/config.yaml',
      'image: mine\ngpu: 1\narray: 4\nretries: 3\ndetach: true\nttl: 1h\nlog-to: pvc/logs\n',
    );
    const { json: job } = await kjob('shell --dry-run -o json').expect({ code: 0 });
    expect(job.spec).toMatchObject({ backoffLimit: 0, ttlSecondsAfterFinished: 10 });
    expect(job.spec.completions).toBeUndefined();
    expect(mainOf(job)).toMatchObject({ image: 'mine', tty: true, resources: { limits: { 'nvidia.com/gpu': '1' } } });
  });
});

test('run -t prints the log of a program that ended before any attach', async ({ jobs, kjob }) => {
  jobs.onCreate((name) => (jobs.start(name, 'quick'), jobs.finish(name)));
  await kjob(`${RUN} -t`).expect({ code: 0, stdout: 'quick\r\n' });
});

test('attach says where there is nothing to attach to', async ({ jobs, kjob }) => {
  jobs.add('train');
  await kjob('attach train').expect({ code: 125, stderr: /started without -i or -t.*kubectl kjob exec train/ });
});
