// How time and memory grow with ten times the load. On the loopback server, since one real node cannot run that much.
import type { ApiServer } from '../../test/support/api-server/api-server.ts';
import { fillLog, putJob } from '../../test/support/api-server/synthetic.ts';
import { BINARY, type Sandbox } from '../../test/support/sandbox.ts';
import { range, sleep, until } from '../../test/support/until.ts';
import { launch, peakMemory } from './measure.ts';
import { type Row, formatMs } from './row.ts';
import { onLoopback } from './environments.ts';

type Sample = { ms: number; megabytes: number; watches: number };
type Scenario = { args: string[]; lines: number; whileRunning?: () => Promise<unknown>; blockedSeconds?: number };
type ScenarioFactory = (server: ApiServer, size: number) => Scenario;

const MAX_MEGABYTES = 300;
/** Ten times the load, plus 20% for the noise of a single run. */
const MAX_SLOWDOWN = 12;
const MAX_FLAT_MEMORY_RATIO = 1.25;

export const waitGrowth = (): Promise<Row[]> =>
  measureGrowth('`wait -l`, 100 and 1,000 Jobs', 100, (server, size) => {
    const putAll = (state: 'running' | 'succeeded'): void =>
      range(1, size).forEach((number) => putJob(server, `job-${number}`, { state, labels: { batch: 'a' } }));
    putAll('running');
    const whileRunning = (): Promise<void> => until(() => server.openWatches).then(() => putAll('succeeded'));
    return { args: ['wait', '-l', 'batch=a'], lines: 0, whileRunning };
  });

export const listGrowth = (): Promise<Row[]> =>
  measureGrowth('`list`, 1,000 and 10,000 queued Jobs', 1000, (server, size) => {
    for (const number of range(1, size)) putJob(server, `job-${number}`, { state: 'queued' });
    return { args: ['list', '--no-headers'], lines: size };
  });

export const podsGrowth = (): Promise<Row[]> =>
  measureGrowth('`logs -f`, 100 and 1,000 pods of 500 kB, reader blocked at first', 100, (server, pods) => {
    putJob(server, 'job', { state: 'running', pods });
    const lines = range(0, pods - 1).reduce((sum, index) => sum + fillLog(server.log(`job-${index}`), 500e3), 0);
    const blockedSeconds = 8;
    const whileRunning = (): Promise<unknown> =>
      sleep(blockedSeconds).then(() => putJob(server, 'job', { state: 'succeeded', pods }));
    return { args: ['logs', '-f', 'job'], lines, whileRunning, blockedSeconds };
  });

export function volumeGrowth(): Promise<Row[]> {
  const createScenario: ScenarioFactory = (server, bytes) => {
    putJob(server, 'job', { state: 'succeeded' });
    return { args: ['logs', 'job'], lines: fillLog(server.log('job-0'), bytes) };
  };
  return measureGrowth('`logs`, 200 MB and 2 GB', 200e6, createScenario, { hasFlatMemory: true });
}

async function measureGrowth(
  title: string,
  baseSize: number,
  createScenario: ScenarioFactory,
  { hasFlatMemory = false } = {},
): Promise<Row[]> {
  const sampleAt = (size: number): Promise<Sample> =>
    onLoopback((server, sandbox) => sample(server, sandbox, createScenario(server, size)));
  const [base, large] = [await sampleAt(baseSize), await sampleAt(baseSize * 10)];
  const memory = `${base.megabytes.toFixed(0)} and ${large.megabytes.toFixed(0)} MB`;
  const maxMegabytes = Math.min(MAX_MEGABYTES, hasFlatMemory ? base.megabytes * MAX_FLAT_MEMORY_RATIO : Infinity);
  return [
    {
      title: `${title} (loopback server)`,
      measured: `${formatMs(base.ms)} and ${formatMs(large.ms)}; ${memory}; ${base.watches} and ${large.watches} watches`,
      limit: `linear time, ${hasFlatMemory ? 'flat memory, ' : ''}${MAX_MEGABYTES} MB, no more watches`,
      isWithinLimit:
        large.ms <= base.ms * MAX_SLOWDOWN && large.megabytes <= maxMegabytes && large.watches <= base.watches,
    },
  ];
}

async function sample(
  server: ApiServer,
  sandbox: Sandbox,
  { args, lines, whileRunning, blockedSeconds = 0 }: Scenario,
): Promise<Sample> {
  const { child, finished } = launch(sandbox, [BINARY, ...args], 'pipe');
  const counted = sleep(blockedSeconds).then(() => countLines(child.stdout as AsyncIterable<Buffer>));
  const [{ ms }, megabytes, printed] = await Promise.all([finished, peakMemory(child), counted, whileRunning?.()]);
  if (printed !== lines) throw new Error(`${args.join(' ')} printed ${printed} lines, not ${lines}.`);
  const watches = server.received('watch').length;
  return { ms: ms - blockedSeconds * 1000, megabytes, watches };
}

async function countLines(output: AsyncIterable<Buffer>): Promise<number> {
  let lines = 0;
  for await (const chunk of output)
    for (let index = chunk.indexOf(10); index >= 0; index = chunk.indexOf(10, index + 1)) lines++;
  return lines;
}
