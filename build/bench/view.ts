// The live view in tmux, on the loopback server. A key's time includes tmux's round trips to send it and to look.
import { readFileSync } from 'node:fs';
import type { ApiServer } from '../../test/support/api-server/api-server.ts';
import { putJob } from '../../test/support/api-server/synthetic.ts';
import { median, residentMegabytes } from '../../test/support/memory.ts';
import type { Sandbox } from '../../test/support/sandbox.ts';
import { sleep } from '../../test/support/until.ts';
import { duration, type Row } from './row.ts';
import { onLoopback } from './stages.ts';
import { type Probe, probeOf } from './view-probe.ts';

type Watched = { timeUntil: Probe; pid: number };
/** A key, and what the screen shows only once that key has had its effect. */
type Press = [key: string, effect: RegExp];

const WINDOW = { columns: 200, rows: 50 };
const LIMIT = { keyMs: 100, megabytes: 300, idlePercent: 2, slowdown: 12 };
const STATES = ['queued', 'running', 'succeeded', 'succeeded', 'failed'] as const;
const LINES_A_SECOND = 10_000;
const ROUNDS = 10;
const IDLE_SECONDS = 30;
const TICKS_A_SECOND = 100;

const LIST_KEYS: Press[] = [
  ['G', /5000 of 5000/],
  ['g', / 1 of 5000/],
  ['j', / 2 of 5000/],
  ...['newest', 'name', 'queue', 'attention'].map((order): Press => ['o', new RegExp(`by ${order}`)]),
  ['/', /filter \//],
  ['7', /filter \/7/],
  ['C-u', /of 5000/],
  ['Enter', /enter open/],
];
const LOG_KEYS: Press[] = [
  ['PageUp', /paused/],
  ['t', /\d\d:\d\d:\d\d step/],
  ['G', /following/],
  ['t', /^ step/m],
  ['/', /search \//],
  // No line has it, so the whole scrollback is searched.
  ['#', /not found/],
  ['C-u', /following ─/],
  ['Enter', /tab pod/],
];

export async function measureView(): Promise<Row[]> {
  return [...(await onLoopback(manyJobs)), ...(await onLoopback(floodOfLogs)), await growth()];
}

async function manyJobs(server: ApiServer, sandbox: Sandbox): Promise<Row[]> {
  const work = '`watch`, 5,000 Jobs';
  const watched = await watchJobs(server, sandbox, 5000);
  const keys = await keyRow(work, watched, LIST_KEYS);
  return [keys, memoryRow(work, watched), await idleRow(work, watched)];
}

async function floodOfLogs(server: ApiServer, sandbox: Sandbox): Promise<Row[]> {
  const work = '`watch`, 10,000 log lines a second';
  putJob(server, 'job', { state: 'running' });
  const log = server.log('job-0').print('begun');
  const watched = await watch(sandbox, 'job', /begun/);
  const idle = await idleRow('`watch`, one quiet Job', watched);
  const startedAt = performance.now();
  let printed = 0;
  const timer = setInterval(() => {
    const length = Math.floor(((performance.now() - startedAt) / 1000) * LINES_A_SECOND) - printed;
    const line = (): string => `step ${++printed} \x1b[32mloss\x1b[0m 0.123 `.padEnd(100, '.');
    if (length > 0) log.print(...Array.from({ length }, line));
  }, 20);
  const keys = await sleep(20)
    .then(() => keyRow(work, watched, LOG_KEYS))
    .finally(() => clearInterval(timer));
  const lag = await watched.timeUntil(new RegExp(`step ${printed} `));
  if (lag > 2000) throw new Error(`The view had fallen ${duration(lag)} behind the log.`);
  return [keys, memoryRow(work, watched), idle];
}

async function growth(): Promise<Row> {
  const sample = (jobs: number): Promise<{ ms: number; megabytes: number; watches: number }> =>
    onLoopback(async (server, sandbox) => {
      const { pid, ms } = await watchJobs(server, sandbox, jobs);
      await sleep(3);
      return { ms, megabytes: residentMegabytes(pid, 'VmHWM'), watches: server.openWatches };
    });
  const [usual, large] = [await sample(1000), await sample(10_000)];
  const memory = `${usual.megabytes.toFixed(0)} and ${large.megabytes.toFixed(0)} MB`;
  return {
    work: '`watch`, until 1,000 and 10,000 Jobs are on screen (loopback server)',
    measured: `${duration(usual.ms)} and ${duration(large.ms)}; ${memory}; ${usual.watches} and ${large.watches} watches`,
    limit: `linear time, ${LIMIT.megabytes} MB, no more watches`,
    holds:
      large.ms <= usual.ms * LIMIT.slowdown && large.megabytes <= LIMIT.megabytes && large.watches <= usual.watches,
  };
}

function watchJobs(server: ApiServer, sandbox: Sandbox, jobs: number): Promise<Watched & { ms: number }> {
  for (let number = 0; number < jobs; number++) {
    putJob(server, `job-${number}`, { state: STATES[number % STATES.length] ?? 'running' });
  }
  return watch(sandbox, '', new RegExp(`of ${jobs},`));
}

async function watch(sandbox: Sandbox, args: string, ready: RegExp): Promise<Watched & { ms: number }> {
  const startedAt = performance.now();
  const terminal = sandbox.terminal(`exec "$KJOB" watch ${args}`, WINDOW);
  await terminal.shows(ready);
  const ms = performance.now() - startedAt;
  return { timeUntil: probeOf(terminal, sandbox), pid: Number(terminal.property('pane_pid')), ms };
}

async function keyRow(work: string, { timeUntil }: Watched, presses: Press[]): Promise<Row> {
  const times: number[] = [];
  for (const [key, effect] of Array.from({ length: ROUNDS }, () => presses).flat()) {
    await sleep(0.15);
    times.push(await timeUntil(effect, key));
  }
  const slow = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)] ?? NaN;
  return {
    work: `${work}: from a key to its effect`,
    measured: `median ${duration(median(times))}, 95% within ${duration(slow)}, slowest ${duration(Math.max(...times))}`,
    limit: `${LIMIT.keyMs} ms for 95%`,
    holds: slow <= LIMIT.keyMs,
  };
}

function memoryRow(work: string, { pid }: Watched): Row {
  const megabytes = residentMegabytes(pid, 'VmHWM');
  const holds = megabytes > 0 && megabytes <= LIMIT.megabytes;
  return {
    work: `${work}: peak memory`,
    measured: `${megabytes.toFixed(0)} MB`,
    limit: `${LIMIT.megabytes} MB`,
    holds,
  };
}

async function idleRow(work: string, { pid }: Watched): Promise<Row> {
  const ticks = (): number => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11) ?? [];
    return Number(user) + Number(system);
  };
  await sleep(5);
  const before = ticks();
  await sleep(IDLE_SECONDS);
  const percent = ((ticks() - before) / TICKS_A_SECOND / IDLE_SECONDS) * 100;
  return {
    work: `${work}: CPU with nothing happening`,
    measured: `${percent.toFixed(1)}% of a core`,
    limit: `${LIMIT.idlePercent}%`,
    holds: percent <= LIMIT.idlePercent,
  };
}
