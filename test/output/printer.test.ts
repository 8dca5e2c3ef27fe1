import { Writable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { Console } from '../../src/output/console.ts';
import { Printer } from '../../src/output/printer.ts';
import { Clock } from '../../src/support/clock.ts';
import { aJob, aPod, at, aWorkload, is, isNot, queuedJob, reportAfter, running, waiting } from '../state/builders.ts';

const job = { namespace: 'ml', name: 'train', uid: 'job' };
const STAMP = '2026-01-31T09:00:00.000000000Z';
const log = (pod, text, concurrent = false) => ({
  type: 'log',
  job,
  concurrent,
  origin: { pod, container: 'main', index: null, restart: 0 },
  lines: { stamped: true, bytes: Buffer.from(text.replace(/[^\n]*\n|[^\n]+/g, `${STAMP} $&`), 'latin1') },
});

function printed(events, { color = 'never', quiet = false, clock = new Clock(), ...options } = {}) {
  vi.useFakeTimers();
  const text = { stdout: '', stderr: '' };
  const stream = (name) => ({ write: (data) => Boolean((text[name] += data.toString('latin1'))) });
  const console = new Console({ stdout: stream('stdout'), stderr: stream('stderr'), env: {}, clock }, { quiet, color });
  const printer = new Printer(console, { jobCount: 1, printEndings: true, ...options });
  for (const event of events) {
    printer.sink(event);
    vi.advanceTimersByTime(event.brief ? 10 : 5000);
  }
  vi.useRealTimers();
  return text;
}

test('log bytes stay exact, and a last line without a newline never runs into the next log', () => {
  expect(printed([log('a', '\xff\x1b[1m\r\n\n end'), log('b', 'next')]).stdout).toBe('\xff\x1b[1m\r\n\n end\nnext');
});

test('every line gets the prefix, and each pod keeps a colour of its own', () => {
  const events = [log('a', '1\n\n', true), log('b', '2\n', true), log('a', '3\n', true)];
  expect(printed(events, { logFormat: { prefix: 'auto', timestamps: true } }).stdout).toContain(
    `[a/main] ${STAMP} 1\n[a/main] ${STAMP} \n[b/main]`,
  );
  const [first, , other, again] = printed(events, { color: 'always' })
    .stdout.split('\n')
    .map((line) => line.slice(0, 5));
  expect([first === again, first === other]).toEqual([true, false]);
});

test('JSON carries a line that is not UTF-8 as base64', () => {
  const lines = printed([log('a', 'ok\r\n\xff')], { json: true })
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toMatchObject([{ type: 'log', time: STAMP, line: 'ok\r' }, { lineBase64: '/w==' }]);
});

test('a queue, an admission and a preemption are each printed once', () => {
  const admission = { clusterQueue: 'research', podSetAssignments: [{ flavors: { cpu: 'a100' } }] };
  const full = { job: queuedJob(), workload: aWorkload([isNot('QuotaReserved', { message: '1 more needed' })]) };
  const admitted = {
    seconds: 20,
    job: queuedJob({ spec: { suspend: false }, status: { startTime: at(20) } }),
    workload: aWorkload([is('Admitted', {}, 20)], {}, { admission }),
  };
  const preempted = {
    job: queuedJob(),
    workload: aWorkload([is('Evicted', { reason: 'Preempted' }), is('Preempted', { reason: 'InClusterQueue' })]),
  };
  const steps = [
    { job: queuedJob(), seconds: 0 },
    { ...full, position: 2 },
    { ...full, position: 2 },
    { ...full, position: 1 },
    admitted,
    { ...admitted, pods: [aPod('Running', { main: running })] },
    preempted,
    preempted,
  ];
  const events = steps.map((_, index) => ({
    type: 'report',
    job,
    report: reportAfter(...steps.slice(0, index + 1)),
    brief: index === 0,
  }));
  expect(printed(events).stderr.split('\n')).toEqual([
    'kjob: queued in gpu, position 2: 1 more needed',
    'kjob: queued in gpu, position 1',
    'kjob: admitted by research (a100) after 20s',
    'kjob: preempted by a workload of higher priority; queued again',
    '',
  ]);
  expect(printed(events, { quiet: true }).stderr).toBe('');
});

test('an eviction is printed apart from the wait that follows, whatever punctuation Kueue uses', () => {
  const admitted = { seconds: 20, job: queuedJob({ spec: { suspend: false }, status: { startTime: at(20) } }) };
  const workload = aWorkload([
    is('Evicted', { reason: 'Drained', message: 'rack 4; ticket 7' }),
    isNot('QuotaReserved', { message: 'no cpu; no memory' }),
  ]);
  const report = reportAfter(admitted, { job: queuedJob(), workload });
  expect(printed([{ type: 'report', job, report }]).stderr.split('\n')).toEqual([
    'kjob: evicted (Drained: rack 4; ticket 7); queued again',
    'kjob: queued in gpu: no cpu; no memory',
    '',
  ]);
  expect(JSON.stringify(report)).not.toContain('waitingFor');
});

test('a running Job gets a line only if its pods run elsewhere', () => {
  const stderrOf = (spec) => {
    const report = reportAfter({ job: aJob({ spec, status: { ready: 1 } }), access: { pods: 'forbidden' } });
    return printed([{ type: 'report', job, report }]).stderr;
  };
  expect(stderrOf({ managedBy: 'example.com/remote' })).toBe(
    'kjob: its pods run elsewhere, under example.com/remote\n',
  );
  expect(stderrOf({})).toBe('');
});

test('JSON events carry the time of the injected clock', () => {
  class StoppedClock extends Clock {
    now = () => Date.parse(at(0));
  }
  const { stdout } = printed([{ type: 'notice', job, message: 'hello' }], { json: true, clock: new StoppedClock() });
  expect(JSON.parse(stdout).time).toBe('2026-01-31T09:00:00.000Z');
});

test("the cluster's text cannot control the terminal or forge a line", () => {
  const report = reportAfter({
    pods: [aPod('Pending', { main: waiting('ErrImagePull', 'a\x1b]0;title\x07\x1b[2Jb\nkjob: succeeded\x9b') })],
  });
  expect(printed([{ type: 'report', job, report }]).stderr).toMatch(
    /^kjob: stuck: [ -~]*: ab kjob: succeeded\. [ -~]*\n$/,
  );
});

test('missing permissions are reported in one notice', () => {
  const events = ['events', 'workloads', 'events'].map((source, index) => ({
    type: 'access',
    source,
    readable: false,
    brief: index === 0,
  }));
  expect(printed(events).stderr).toMatch(/^kjob: going on without permission to read events .* and workloads .*\n$/);
});

test('writers wait for a slow reader, and none starves behind one that always has more', async () => {
  const stdout = new Writable({ highWaterMark: 1, write: (_chunk, _encoding, done) => setImmediate(done) });
  const console = new Console({ stdout, stderr: stdout, env: {}, clock: new Clock() }, { color: 'never' });
  let waiting = 100;
  const others = Array.from({ length: waiting }, () => console.write('line\n').then(() => waiting--));
  await Promise.resolve();
  expect(waiting).toBe(100);
  const flood = async () => {
    while (waiting > 0) await console.write('more\n');
  };
  await Promise.all([...others, ...Array.from({ length: 20 }, flood)]);
  expect(waiting).toBe(0);
});
