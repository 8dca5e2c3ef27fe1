import { expect, onTestFinished, vi } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { expectSame, NO_WARNING, progressBar, test } from './helpers.ts';

const BAR = progressBar(0, 640);

function breakTempFolder() {
  vi.stubEnv('TMPDIR', '/nonexistent/folder');
  vi.stubEnv('TEMP', '/nonexistent/folder');
  onTestFinished(() => void vi.unstubAllEnvs());
}

test.for([
  ['', ''],
  ['--prefix', '[train-0/main] '],
])(
  'a long line is printed whole with "%s", and saved and replayed whole',
  async ([flag, prefix], { log, jobs, kjob, sandbox }) => {
    log.print('a', BAR, 'b').write(BAR);
    jobs.finish('train');
    for (let again = 0; again < 2; again++) {
      const run = await kjob(`logs train --log-dir ${sandbox.dir}/saved ${flag}`.trim()).expect({
        code: 0,
        stderr: '',
      });
      expectSame(run.stdout, ['a', BAR, 'b', BAR].map((line) => prefix + line).join('\n'));
    }
  },
);

test('a long line is one JSON event, whether or not it is UTF-8', async ({ log, jobs, kjob }) => {
  const [text, binary] = ['é"\x9b😀'.repeat(70_000), Buffer.concat([Buffer.from(BAR), Buffer.of(0xff)])];
  log.write(`${text}\n`).write(binary);
  jobs.finish('train');
  const run = await kjob('logs train -o json').expect({ code: 0 });
  const [first, second] = run.events('log');
  expectSame(first.line, text);
  expectSame(second.lineBase64, binary.toString('base64'));
  expect([first.partial, second.partial, run.stdout.includes('\x9b')]).toEqual([undefined, true, false]);
});

test.for([20, 640])(
  'a line of %i kB is not repeated when the stream breaks in it',
  async (size, { follow, log, clock, jobs, server }) => {
    const [first, second] = [progressBar(0, size), progressBar(size, size)];
    log.print('start').write(first);
    const run = await follow();
    server.goDown();
    log.write(`${second}\nend\n`);
    server.comeBack();
    await clock.advance(10 * SECOND);
    jobs.finish('train');
    expectSame((await run.expect({ code: 0, stderr: NO_WARNING })).stdout, `start\n${first}${second}\nend\n`);
  },
);

test.for([
  ['a newline', '\n', false],
  ['no newline', '', false],
  ['more lines', '\nend\n', false],
  ['a newline, after a broken stream', '\n', true],
])(
  'a line that spans rotations and ends in %s is printed once',
  async ([, end, isBroken], { follow, log, clock, jobs, server }) => {
    log.print('start');
    const run = await follow();
    for (let second = 0; second < 25; second++) {
      log.write(progressBar(second * 64, 64));
      await clock.advance(SECOND);
      if (second % 10 === 9) log.rotate();
      if (second !== 22 || !isBroken) continue;
      server.goDown();
      server.comeBack();
    }
    log.write(end);
    await clock.advance(10 * SECOND);
    jobs.finish('train');
    expectSame((await run.expect({ code: 0, stderr: NO_WARNING })).stdout, `start\n${progressBar(0, 1600)}${end}`);
  },
);

test.for([
  ['one repeated byte', () => 'x'.repeat(65_536), 25],
  ['a bar that trickles in', (second) => progressBar(second * 4, 4), 95],
])('a line of %s that spans rotations gives no warning', async ([, textAt, seconds], { follow, log, clock, jobs }) => {
  const run = await follow();
  let expected = '';
  for (let second = 0; second < seconds; second++) {
    log.write(textAt(second));
    expected += textAt(second);
    await clock.advance(SECOND);
    if (second === 9 || second === seconds - 5) log.rotate();
  }
  jobs.finish('train');
  expectSame((await run.expect({ code: 0, stderr: NO_WARNING })).stdout, expected);
});

test.for(['slow link', 'stopped process'])(
  'a file that a %s skips inside a line is reported',
  async (cause, { follow, log, clock, jobs }) => {
    const run = await follow();
    if (cause === 'slow link') log.bytesPerSecond = 20_000;
    for (let second = 0; second < 35; second++) {
      log.write(progressBar(second * 64, 64));
      if (cause === 'slow link' || second < 2) await clock.advance(SECOND);
      else clock.jump(SECOND);
      if (second % 10 === 9) log.rotate();
    }
    await clock.advance(2 * MINUTE);
    jobs.finish('train');
    await run.expect({ code: 0, stderr: /missing/ });
    expect(run.stdout.includes(progressBar(640, 640))).toBe(false);
  },
);

test('a short last line that a rotation has split is printed once', async ({ follow, log, clock, jobs }) => {
  log.write('first half, ');
  const run = await follow();
  log.rotate();
  await clock.advance(SECOND);
  log.write('second half\n');
  await clock.advance(SECOND);
  jobs.finish('train');
  await run.expect({ code: 0, stdout: 'first half, second half\n', stderr: NO_WARNING });
});

test('a line whose middle is lost in an outage is printed as two, with a warning', async ({
  follow,
  log,
  clock,
  jobs,
  server,
}) => {
  log.write(BAR);
  const run = await follow();
  server.goDown();
  await clock.advance(SECOND);
  log.write(progressBar(640, 64)).rotate().write('the rest\n');
  server.comeBack();
  jobs.finish('train');
  expectSame((await run.expect({ code: 0, stderr: /may be missing here/ })).stdout, `${BAR}\nthe rest\n`);
});

test('a line without a newline is printed at Ctrl-C', async ({ follow, log }) => {
  log.write(BAR);
  const run = await follow();
  expect(run.stdout).toBe('');
  run.interrupt();
  expectSame((await run.expect({ code: 130 })).stdout, BAR);
});

test('a line without a newline is printed at a timeout', async ({ kjob, jobs, server }) => {
  jobs.onCreate((name) => server.log(jobs.start(name).metadata.name).write(BAR));
  const run = await kjob('run bar --image busybox --timeout 20s --rm -- true').expect({
    code: 124,
    stderr: NO_WARNING,
  });
  expectSame(run.stdout, BAR);
  expect(server.writes).toContain('delete jobs bar');
});

test('a line without a newline is printed when its log cannot be reached any more', async ({
  follow,
  log,
  jobs,
  server,
}) => {
  log.write(BAR);
  const run = await follow();
  server.intercept('get pods/log', failWith(500));
  jobs.finish('train');
  expectSame((await run.expect({ code: 125, stderr: /last lines may be missing/ })).stdout, BAR);
});

test.for(['50%', BAR])(
  "the kubelet's error after an unfinished line is no part of it",
  async (text, { follow, log, jobs, clock }) => {
    log.write(text);
    const run = await follow();
    log.endByRemoval();
    jobs.preempt('train');
    await clock.advance(MINUTE);
    jobs.finish('train');
    expectSame((await run.expect({ code: 0, stderr: NO_WARNING })).stdout, text);
  },
);

test('without a temporary folder, a long line is passed on in parts, and still once', async ({
  follow,
  log,
  clock,
  jobs,
  server,
}) => {
  breakTempFolder();
  const [first, second] = [progressBar(0, 5000), progressBar(5000, 500)];
  log.write(first);
  const run = await follow('--prefix');
  expect(run.stdout.length).toBeGreaterThan(4e6);
  server.goDown();
  log.write(`${second}\nend\n`);
  server.comeBack();
  await clock.advance(10 * SECOND);
  jobs.finish('train');
  await run.expect({ code: 0, stderr: NO_WARNING });
  expectSame(run.stdout, `[train-0/main] ${first}${second}\n[train-0/main] end\n`);
});

test('--since inside a long line prints the rest of it once, and says so', async ({ follow, log, clock, jobs }) => {
  log.write(BAR);
  await clock.advance(MINUTE);
  log.write('the rest\n');
  const run = await follow('--since 10s');
  jobs.finish('train');
  await run.expect({ code: 0, stdout: 'the rest\n' });
  expect(run.stderr.match(/.*missing.*/g)).toEqual([expect.stringMatching(/begins in the middle of a line/)]);
});

test.for([
  [1, 'last\n', NO_WARNING],
  [2, 'the rest\nlast\n', /begins in the middle of a line/],
])('--tail %i says whether it begins inside a long line', async ([tail, stdout, stderr], { log, jobs, kjob }) => {
  log.print(`${BAR}the rest`, 'last');
  jobs.finish('train');
  await kjob(`logs train --tail ${tail}`).expect({ code: 0, stdout, stderr });
});
