// exec and a forwarded port, compared with kubectl's.
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { median } from '../../test/support/memory.ts';
import { BINARY } from '../../test/support/sandbox.ts';
import type { Stage } from '../../test/support/stage.ts';
import { until } from '../../test/support/until.ts';
import { onCluster } from './environments.ts';
import { compareTimes, sameBytes, type Command } from './measure.ts';
import { ratioRow, type Row } from './row.ts';

const MIB = 2 ** 20;
const MEBIBYTES = 100;
const ROUNDS = 3;
const MIN_RATE_RATIO = 0.8;

/** `sends` and `receives` are the client's, in MiB and in bytes. The pod answers an upload once it has read all of it. */
const DIRECTIONS = [
  {
    title: 'from the pod',
    port: 9001,
    script: `dd if=/dev/zero bs=1M count=${MEBIBYTES}`,
    sends: 0,
    receives: MEBIBYTES * MIB,
  },
  {
    title: 'to the pod',
    port: 9002,
    script: `dd of=/dev/null bs=1M count=${MEBIBYTES} iflag=fullblock && echo`,
    sends: MEBIBYTES,
    receives: 1,
  },
];
type Direction = (typeof DIRECTIONS)[number];

export const exec = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    await startJob(stage, 'sleep 999');
    // It prints nothing, and a command that fails ends the benchmark.
    const commands: Record<string, Command> = {
      kjob: [BINARY, 'exec', 'job/job', '--', 'true'],
      kubectl: ['kubectl', 'exec', 'job/job', '--', 'true'],
    };
    return [ratioRow('`exec … -- true`', await compareTimes(stage, commands, 21, sameBytes, { isSilent: true }), 1.3)];
  });

export const forwardedPort = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    const servers = DIRECTIONS.map(({ port, script }) => `nc -ll -p ${port} -e sh -c 'exec 2>/dev/null; ${script}' &`);
    await startJob(stage, `${servers.join(' ')} wait`);
    const rows: Row[] = [];
    for (const direction of DIRECTIONS) {
      const ports = await Promise.all([BINARY, 'kubectl'].map((program) => forward(stage, program, direction.port)));
      const rates = ports.map((): number[] => []);
      for (let round = 0; round <= ROUNDS; round++) {
        for (const [index, port] of ports.entries()) rates[index]?.push(await megabytesPerSecond(port, direction));
      }
      const [kjob = NaN, kubectl = NaN] = rates.map((samples) => median(samples.slice(1)));
      rows.push({
        title: `A forwarded port, ${MEBIBYTES} MiB ${direction.title}: bytes a second (higher is better)`,
        measured: `${(kjob / kubectl).toFixed(2)}×: ${kjob.toFixed(0)} MB/s; kubectl ${kubectl.toFixed(0)} MB/s`,
        limit: `at least ${MIN_RATE_RATIO}×`,
        isWithinLimit: kjob / kubectl >= MIN_RATE_RATIO,
      });
    }
    return rows;
  });

async function startJob(stage: Stage, script: string): Promise<void> {
  await stage.allowStreams();
  await stage.create('jobs', stage.job(script));
  await until(async () => (await stage.get('jobs/job')).status.ready);
}

/** Resolves to the local port. kubectl names it on stdout, and kjob on stderr. */
async function forward(stage: Stage, program: string, port: number): Promise<number> {
  const run = stage.start(program, ['port-forward', 'job/job', `:${port}`]);
  return Number((await until(() => /127\.0\.0\.1:(\d+)/.exec(run.stdout + run.stderr)))[1]);
}

/** From connecting until the last byte, which leaves out the second that the runtime takes to close. */
async function megabytesPerSecond(port: number, { sends, receives }: Direction): Promise<number> {
  const startedAt = performance.now();
  const socket = connect(port, '127.0.0.1');
  Readable.from(Array<Buffer>(sends).fill(Buffer.alloc(MIB))).pipe(socket, { end: false });
  let received = 0;
  for await (const chunk of socket) {
    received += (chunk as Buffer).length;
    if (received >= receives) return (MEBIBYTES * MIB) / 1000 / (performance.now() - startedAt);
  }
  throw new Error(`the connection closed after ${received} of ${receives} bytes`);
}
