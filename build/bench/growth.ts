// The usual size and ten times it, on the loopback server: one node holds neither.
import type { ApiServer } from '../../test/support/api-server/api-server.ts';
import { fillLog, putJob } from '../../test/support/api-server/synthetic.ts';
import { BINARY, type Sandbox } from '../../test/support/sandbox.ts';
import { range, sleep, until } from '../../test/support/until.ts';
import { launch, peakMemory } from './measure.ts';
import { type Row, duration } from './row.ts';
import { onLoopback } from './stages.ts';

type Sample = { ms: number; megabytes: number; watches: number };
type Work = { args: string[]; lines: number; meanwhile?: () => Promise<unknown>; blockedSeconds?: number };
type Prepare = (server: ApiServer, size: number) => Work;

const MOST_MEGABYTES = 300;
/** Ten times the work, and a fifth more for the noise of a single run. */
const MOST_SLOWDOWN = 12;
const MOST_FLAT_GROWTH = 1.25;

export const waitGrowth = (): Promise<Row[]> =>
  grow('`wait -l`, 100 and 1,000 Jobs', 100, (server, size) => {
    const putAll = (state: 'running' | 'succeeded'): void =>
      range(1, size).forEach((number) => putJob(server, `job-${number}`, { state, labels: { batch: 'a' } }));
    putAll('running');
    const meanwhile = (): Promise<void> => until(() => server.openWatches).then(() => putAll('succeeded'));
    return { args: ['wait', '-l', 'batch=a'], lines: 0, meanwhile };
  });

export const listGrowth = (): Promise<Row[]> =>
  grow('`list`, 1,000 and 10,000 queued Jobs', 1000, (server, size) => {
    for (const number of range(1, size)) putJob(server, `job-${number}`, { state: 'queued' });
    return { args: ['list', '--no-headers'], lines: size };
  });

export const podsGrowth = (): Promise<Row[]> =>
  grow('`logs -f`, 100 and 1,000 pods of 500 kB, reader blocked at first', 100, (server, pods) => {
    putJob(server, 'job', { state: 'running', pods });
    const lines = range(0, pods - 1).reduce((sum, index) => sum + fillLog(server.log(`job-${index}`), 500e3), 0);
    const blockedSeconds = 8;
    const meanwhile = (): Promise<unknown> =>
      sleep(blockedSeconds).then(() => putJob(server, 'job', { state: 'succeeded', pods }));
    return { args: ['logs', '-f', 'job'], lines, meanwhile, blockedSeconds };
  });

export function volumeGrowth(): Promise<Row[]> {
  const prepare: Prepare = (server, bytes) => {
    putJob(server, 'job', { state: 'succeeded' });
    return { args: ['logs', 'job'], lines: fillLog(server.log('job-0'), bytes) };
  };
  return grow('`logs`, 200 MB and 2 GB', 200e6, prepare, { isFlat: true });
}

async function grow(work: string, usualSize: number, prepare: Prepare, { isFlat = false } = {}): Promise<Row[]> {
  const at = (size: number): Promise<Sample> =>
    onLoopback((server, sandbox) => sample(server, sandbox, prepare(server, size)));
  const [usual, large] = [await at(usualSize), await at(usualSize * 10)];
  const memory = `${usual.megabytes.toFixed(0)} and ${large.megabytes.toFixed(0)} MB`;
  const mostMegabytes = Math.min(MOST_MEGABYTES, isFlat ? usual.megabytes * MOST_FLAT_GROWTH : Infinity);
  return [
    {
      work: `${work} (loopback server)`,
      measured: `${duration(usual.ms)} and ${duration(large.ms)}; ${memory}; ${usual.watches} and ${large.watches} watches`,
      limit: `linear time, ${isFlat ? 'flat memory, ' : ''}${MOST_MEGABYTES} MB, no more watches`,
      holds: large.ms <= usual.ms * MOST_SLOWDOWN && large.megabytes <= mostMegabytes && large.watches <= usual.watches,
    },
  ];
}

async function sample(
  server: ApiServer,
  sandbox: Sandbox,
  { args, lines, meanwhile, blockedSeconds = 0 }: Work,
): Promise<Sample> {
  const { child, finished } = launch(sandbox, [BINARY, ...args], 'pipe');
  const counted = sleep(blockedSeconds).then(() => countLines(child.stdout as AsyncIterable<Buffer>));
  const [{ ms }, megabytes, printed] = await Promise.all([finished, peakMemory(child), counted, meanwhile?.()]);
  if (printed !== lines) throw new Error(`${args.join(' ')} printed ${printed} lines, not ${lines}.`);
  const watches = server.requests.filter((request) => /[?&]watch=/.test(request)).length;
  return { ms: ms - blockedSeconds * 1000, megabytes, watches };
}

async function countLines(output: AsyncIterable<Buffer>): Promise<number> {
  let lines = 0;
  for await (const chunk of output) for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  return lines;
}
