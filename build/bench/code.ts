// What --code adds to a run.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { median } from '../../test/support/memory.ts';
import { IMAGE } from '../../test/support/jobs.ts';
import { rule, USUAL_RULES } from '../../test/support/rules.ts';
import { BINARY } from '../../test/support/sandbox.ts';
import type { Stage } from '../../test/support/stage.ts';
import { onCluster } from './environments.ts';
import { launch, peakMemory } from './measure.ts';
import { formatMs, type Row } from './row.ts';

const FILES = 2000;
const ROUNDS = 5;
const MAX_ADDED_MS = 3000;
const MAX_MEGABYTES = 150;

type Sample = { ms: number; megabytes: number };

export const code = (): Promise<Row[]> =>
  onCluster(async (stage) => {
    await stage.grant([...USUAL_RULES, rule('', ['configmaps'], ['get', 'create'])]);
    await writeProject(stage);
    const [plain, withCode]: [Sample[], Sample[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      plain.push(await untilFirstLine(stage, ['--', 'echo', 'ready']));
      withCode.push(await untilFirstLine(stage, ['--code=project', '--', 'cat', 'ready']));
    }
    const [before = NaN, after = NaN] = [plain, withCode].map((samples) => median(samples.map(({ ms }) => ms)));
    const peak = Math.max(...withCode.map(({ megabytes }) => megabytes));
    return [
      {
        title: '`run --code`, 2,000 files and 4 MB compressed: until the first line',
        measured: `${formatMs(after - before)} more: ${formatMs(after)}; without ${formatMs(before)}; ${peak.toFixed(0)} MB`,
        limit: `${formatMs(MAX_ADDED_MS)} more, ${MAX_MEGABYTES} MB`,
        isWithinLimit: after - before <= MAX_ADDED_MS && peak <= MAX_MEGABYTES,
      },
    ];
  });

/** Each file has 8 kB of text, which compresses to about 2 kB. */
async function writeProject(stage: Stage): Promise<void> {
  const line = (): string => `    total = total + weights.lookup("${randomBytes(13).toString('hex')}")\n`;
  for (let index = 1; index < FILES; index++) {
    stage.write(`project/package${index % 100}/module${index}.py`, Array.from({ length: 128 }, line).join(''));
  }
  stage.write('project/ready', 'ready\n');
  const commit = 'git -c user.name=test -c user.email=test@example.com commit -qm first';
  await stage.shell(`cd project && git init -q && git add . && ${commit}`).expect({ code: 0 });
}

async function untilFirstLine(stage: Stage, args: string[]): Promise<Sample> {
  const startedAt = performance.now();
  const { child, finished } = launch(stage, [BINARY, 'run', `--image=${IMAGE}`, '--rm', ...args], 'pipe');
  const firstLine = once(child.stdout as NodeJS.ReadableStream, 'data').then(() => performance.now() - startedAt);
  const [ms, megabytes] = await Promise.all([firstLine, peakMemory(child), finished]);
  return { ms, megabytes };
}
