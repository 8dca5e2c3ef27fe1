// cp against kubectl cp, in both directions.
import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../../test/support/memory.ts';
import { BINARY } from '../../test/support/sandbox.ts';
import type { Stage } from '../../test/support/stage.ts';
import { onCluster } from './environments.ts';
import { launch, peakMemory, type Command } from './measure.ts';
import { ratioRow, type Row } from './row.ts';

const MEGABYTES = 1000;
const ROUNDS = 3;
const MAX_RATIO = 1;
const MAX_MEGABYTES = 150;

type Commands = { kjob: Command; kubectl: Command };

export const copy = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    await stage.allowStreams();
    await stage.create('jobs', stage.job('sleep 9999'));
    for (let written = 0; written < MEGABYTES; written++) appendFileSync(join(stage.dir, 'data'), randomBytes(1e6));
    await stage.kjob(['cp', stage.write('ready', ''), 'job/job:/tmp']).expect({ code: 0 });
    const pod: string = (await stage.list('pods'))[0].metadata.name;
    const run = (...command: Command): Promise<unknown> => launch(stage, command, 'ignore').finished;

    const upload = await compare(
      stage,
      '`cp` of 1 GB into a pod',
      { kjob: [BINARY, 'cp', 'data', 'job/job:/tmp/data'], kubectl: ['kubectl', 'cp', 'data', `${pod}:/tmp/data`] },
      () => run('kubectl', 'exec', pod, '--', 'rm', '-f', '/tmp/data'),
    );
    const download = await compare(
      stage,
      '`cp` of 1 GB out of a pod',
      { kjob: [BINARY, 'cp', 'job/job:/tmp/data', 'back'], kubectl: ['kubectl', 'cp', `${pod}:/tmp/data`, 'back'] },
      async () => rmSync(join(stage.dir, 'back'), { force: true }),
    );
    await run('cmp', 'data', 'back');
    return [upload, download];
  });

/** The two alternate, and kjob goes last, so that what is left at the end is its copy. */
async function compare(stage: Stage, title: string, commands: Commands, clear: () => Promise<unknown>): Promise<Row> {
  const times = { kubectl: [] as number[], kjob: [] as number[] };
  let peak = 0;
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of ['kubectl', 'kjob'] as const) {
      await clear();
      const { child, finished } = launch(stage, commands[name], 'ignore');
      const [{ ms }, megabytes] = await Promise.all([finished, peakMemory(child)]);
      times[name].push(ms);
      if (name === 'kjob') peak = Math.max(peak, megabytes);
    }
  }
  const row = ratioRow(title, { kjob: median(times.kjob), kubectl: median(times.kubectl) }, MAX_RATIO);
  return {
    title,
    measured: `${row.measured}; ${peak.toFixed(0)} MB`,
    limit: `${row.limit}, ${MAX_MEGABYTES} MB`,
    isWithinLimit: row.isWithinLimit && peak <= MAX_MEGABYTES,
  };
}
