// The live view in tmux, on the loopback server.
// Key latency includes tmux's round trips to send the key and capture the screen.
import { readFileSync } from 'node:fs';
import type { ApiServer } from '../../test/support/api-server/api-server.ts';
import { putJob } from '../../test/support/api-server/synthetic.ts';
import { median, residentMegabytes } from '../../test/support/memory.ts';
import type { Sandbox } from '../../test/support/sandbox.ts';
import { sleep } from '../../test/support/until.ts';
import { formatMs, type Row } from './row.ts';
import { onLoopback } from './environments.ts';
import { type Probe, openProbe } from './view-probe.ts';

type WatchProcess = { timeUntil: Probe; pid: number };
/** A key, and a pattern that the screen matches only after that key was handled. */
type KeyPress = [key: string, pattern: RegExp];

const WINDOW = { columns: 200, rows: 50 };
const LIMIT = { keyMs: 100, megabytes: 300, idlePercent: 2, slowdown: 12 };
const STATES = ['queued', 'running', 'succeeded', 'succeeded', 'failed'] as const;
const LINES_PER_SECOND = 10_000;
const ROUNDS = 10;
const IDLE_SECONDS = 30;
const CLOCK_TICKS_PER_SECOND = 100;

const LIST_KEYS: KeyPress[] = [
  ['G', /5000 of 5000/],
  ['g', / 1 of 5000/],
  ['j', / 2 of 5000/],
  ...['newest', 'name', 'queue', 'attention'].map((order): KeyPress => ['o', new RegExp(`by ${order}`)]),
  ['/', /filter \//],
  ['7', /filter \/7/],
  ['C-u', /of 5000/],
  ['Enter', /enter open/],
];
const LOG_KEYS: KeyPress[] = [
  ['PageUp', /paused/],
  ['t', /\d\d:\d\d:\d\d step/],
  ['G', /following/],
  ['t', /^ step/m],
  ['/', /search \//],
  // No line contains #, so the whole scrollback is searched.
  ['#', /not found/],
  ['C-u', /following ─/],
  ['Enter', /tab pod/],
];

export async function measureView(): Promise<Row[]> {
  return [...(await onLoopback(manyJobs)), ...(await onLoopback(fastLog)), await growth()];
}

async function manyJobs(server: ApiServer, sandbox: Sandbox): Promise<Row[]> {
  const title = '`watch`, 5,000 Jobs';
  const view = await watchJobs(server, sandbox, 5000);
  const keys = await keyRow(title, view, LIST_KEYS);
  return [keys, memoryRow(title, view), await idleRow(title, view)];
}

async function fastLog(server: ApiServer, sandbox: Sandbox): Promise<Row[]> {
  const title = '`watch`, 10,000 log lines a second';
  putJob(server, 'job', { state: 'running' });
  const log = server.log('job-0').print('begun');
  const view = await watch(sandbox, 'job', /begun/);
  const idle = await idleRow('`watch`, one quiet Job', view);
  const startedAt = performance.now();
  let printed = 0;
  const timer = setInterval(() => {
    const length = Math.floor(((performance.now() - startedAt) / 1000) * LINES_PER_SECOND) - printed;
    const line = (): string => `step ${++printed} \x1b[32mloss\x1b[0m 0.123 `.padEnd(100, '.');
    if (length > 0) log.print(...Array.from({ length }, line));
  }, 20);
  const keys = await sleep(20)
    .then(() => keyRow(title, view, LOG_KEYS))
    .finally(() => clearInterval(timer));
  const lag = await view.timeUntil(new RegExp(`step ${printed} `));
  if (lag > 2000) throw new Error(`The view had fallen ${formatMs(lag)} behind the log.`);
  return [keys, memoryRow(title, view), idle];
}

async function growth(): Promise<Row> {
  const sample = (jobs: number): Promise<{ ms: number; megabytes: number; watches: number }> =>
    onLoopback(async (server, sandbox) => {
      const { pid, ms } = await watchJobs(server, sandbox, jobs);
      await sleep(3);
      return { ms, megabytes: residentMegabytes(pid, 'VmHWM'), watches: server.openWatches };
    });
  const [base, large] = [await sample(1000), await sample(10_000)];
  const memory = `${base.megabytes.toFixed(0)} and ${large.megabytes.toFixed(0)} MB`;
  return {
    title: '`watch`, until 1,000 and 10,000 Jobs are on screen (loopback server)',
    measured: `${formatMs(base.ms)} and ${formatMs(large.ms)}; ${memory}; ${base.watches} and ${large.watches} watches`,
    limit: `linear time, ${LIMIT.megabytes} MB, no more watches`,
    isWithinLimit:
      large.ms <= base.ms * LIMIT.slowdown && large.megabytes <= LIMIT.megabytes && large.watches <= base.watches,
  };
}

function watchJobs(server: ApiServer, sandbox: Sandbox, jobs: number): Promise<WatchProcess & { ms: number }> {
  for (let number = 0; number < jobs; number++) {
    putJob(server, `job-${number}`, { state: STATES[number % STATES.length] ?? 'running' });
  }
  return watch(sandbox, '', new RegExp(`of ${jobs},`));
}

async function watch(sandbox: Sandbox, args: string, ready: RegExp): Promise<WatchProcess & { ms: number }> {
  const startedAt = performance.now();
  const terminal = sandbox.terminal(`exec "$KJOB" watch ${args}`, WINDOW);
  await terminal.shows(ready);
  const ms = performance.now() - startedAt;
  return { timeUntil: openProbe(terminal, sandbox), pid: Number(terminal.property('pane_pid')), ms };
}

async function keyRow(title: string, { timeUntil }: WatchProcess, presses: KeyPress[]): Promise<Row> {
  const times: number[] = [];
  for (const [key, pattern] of Array.from({ length: ROUNDS }, () => presses).flat()) {
    await sleep(0.15);
    times.push(await timeUntil(pattern, key));
  }
  const p95 = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)] ?? NaN;
  return {
    title: `${title}: from a key to its effect`,
    measured: `median ${formatMs(median(times))}, 95% within ${formatMs(p95)}, slowest ${formatMs(Math.max(...times))}`,
    limit: `${LIMIT.keyMs} ms for 95%`,
    isWithinLimit: p95 <= LIMIT.keyMs,
  };
}

function memoryRow(title: string, { pid }: WatchProcess): Row {
  const megabytes = residentMegabytes(pid, 'VmHWM');
  const isWithinLimit = megabytes > 0 && megabytes <= LIMIT.megabytes;
  return {
    title: `${title}: peak memory`,
    measured: `${megabytes.toFixed(0)} MB`,
    limit: `${LIMIT.megabytes} MB`,
    isWithinLimit,
  };
}

async function idleRow(title: string, { pid }: WatchProcess): Promise<Row> {
  const ticks = (): number => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11) ?? [];
    return Number(user) + Number(system);
  };
  await sleep(5);
  const before = ticks();
  await sleep(IDLE_SECONDS);
  const percent = ((ticks() - before) / CLOCK_TICKS_PER_SECOND / IDLE_SECONDS) * 100;
  return {
    title: `${title}: CPU with nothing happening`,
    measured: `${percent.toFixed(1)}% of a core`,
    limit: `${LIMIT.idlePercent}%`,
    isWithinLimit: percent <= LIMIT.idlePercent,
  };
}
