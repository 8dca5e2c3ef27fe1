// npm run test:soak -- [--minutes 10] [--seed 1]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { startCluster } from '../../build/cluster/control.ts';
import { Cluster } from '../support/cluster.ts';
import { median } from '../support/memory.ts';
import { Stage } from '../support/stage.ts';
import { Saboteur } from './faults.ts';
import { NodeLogs } from './node-logs.ts';
import { Random } from './random.ts';
import { FAILURES, submit, type LocalFault, type Outcome, type Plan, type SoakContext } from './submission.ts';

const LIGHT_CLIENTS_PER_STAGE = 2;
const ALLOWED_GROWTH_MB = 15;
/** Of all runs, those that may find the server unreachable from their very start. */
const MAX_UNREACHABLE_SHARE = 0.05;
const HEAVY_FAULTS: (LocalFault | undefined)[] = [
  undefined,
  'stalled reader',
  'stalled reader and full temp folder',
  'stopped process',
];

const { values: flags } = parseArgs({
  options: { minutes: { type: 'string', default: '10' }, seed: { type: 'string', default: '1' } },
});
const seconds = Math.round(Number(flags.minutes) * 60);
const random = (purpose: string): Random => new Random(`${flags.seed} ${purpose}`);

// A cluster of its own, since it restarts components and reads the node's files.
const provided = await startCluster({ CLUSTER_PORT: '17460' });
const cluster = await Cluster.connect(provided);
// The link of `steady` never fails, so few warnings can be excused there.
const stages = { http2: new Stage(cluster), http1: new Stage(cluster), steady: new Stage(cluster) };
const nodeLogs = new NodeLogs(join(dirname(provided.kubeconfig), 'root/var/log/pods'));
try {
  for (const stage of Object.values(stages)) await (await stage.open()).queue();
  const deadline = Date.now() + seconds * 1000;
  await soak({ saboteur: new Saboteur(deadline), nodeLogs, fullFolder: fullDisk(stages.steady), deadline });
} finally {
  nodeLogs.close();
  for (const stage of Object.values(stages)) await stage.close();
  await provided.release();
}

async function soak(context: SoakContext): Promise<void> {
  console.log(`${flags.minutes} minutes of faults, with seed ${flags.seed}`);
  const { saboteur } = context;
  const all = Object.entries(stages);
  const faulty = all.filter(([, stage]) => stage !== stages.steady);
  await saboteur.spoilRequests(stages.http1, random('requests'));
  const long = { pods: 1, seconds, perSecond: 100, width: 500, code: 0 };
  const [longRuns, otherRuns] = await Promise.all([
    Promise.all(faulty.map(([name, stage]) => submit(stage, { name: `${name}-long`, ...long }, context))),
    Promise.all([
      ...all.flatMap(([name, stage]) =>
        Array.from({ length: LIGHT_CLIENTS_PER_STAGE }, (_, n) =>
          keepSubmitting([stage], `${name}-${n}`, light, context),
        ),
      ),
      keepSubmitting(Object.values(stages), 'heavy', heavy, context),
    ]),
    ...faulty.map(([name, stage]) => saboteur.breakLinks(stage, random(`${name} links`))),
    ...all.map(([name, stage]) => saboteur.preempt(stage, random(`${name} preemptions`))),
    saboteur.restartComponents(stages.http2, random('restarts')),
  ]);
  const faults = Object.entries(saboteur.counts).map(([name, count]) => `${name} ×${count}`);
  console.log(`Faults: ${faults.join(', ')}`);
  const verdicts = [
    countsHold([...longRuns, ...otherRuns.flat()]),
    ...longRuns.map((outcome, n) => memoryIsFlat(String(faulty[n]?.[0]), outcome)),
  ];
  if (verdicts.includes(false)) process.exitCode = 1;
}

function light(choose: Random): Omit<Plan, 'name'> {
  const pods = choose.pick([1, 1, 3]);
  return {
    pods,
    seconds: choose.between(1, 15),
    perSecond: choose.pick([1, 50, 1000]),
    width: choose.pick([8, 8, 100]),
    code: pods === 1 ? choose.pick([0, 1, 7, 42]) : 0,
    isQueued: choose.pick([true, false]),
    fault: choose.between(1, 8) === 1 ? 'full --log-dir' : undefined,
  };
}

/** At 1.3 MB/s the node rotates the log each time that it checks. Lines over 16 KiB are stored in pieces. */
function heavy(choose: Random, count: number): Omit<Plan, 'name'> {
  const [perSecond, width] = choose.pick([[160, 8000] as const, [32, 40_000] as const]);
  const fault = HEAVY_FAULTS[count % HEAVY_FAULTS.length];
  return { pods: 1, seconds: choose.between(25, 40), perSecond, width, code: 0, fault };
}

/** Takes the stages in turn. */
async function keepSubmitting(
  among: Stage[],
  client: string,
  planOf: (choose: Random, count: number) => Omit<Plan, 'name'>,
  context: SoakContext,
): Promise<Outcome[]> {
  const choose = random(client);
  const outcomes: Outcome[] = [];
  for (let count = 0; Date.now() < context.deadline; count++) {
    const plan = { name: `${client}-${count}`, ...planOf(choose, count) };
    if (plan.fault) context.saboteur.count(plan.fault);
    outcomes.push(await submit(among[count % among.length] as Stage, plan, context));
  }
  return outcomes;
}

/** A small file system with no room left, and the folders that `--log-dir` checks for. */
function fullDisk(stage: Stage): string {
  const folder = join(stage.dir, 'full');
  mkdirSync(folder);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=64k', 'tmpfs', folder]);
  stage.onClose(() => execFileSync('umount', ['--lazy', folder]));
  spawnSync('dd', ['if=/dev/zero', `of=${folder}/filler`]);
  return folder;
}

function countsHold(outcomes: Outcome[]): boolean {
  const total = (key: Exclude<keyof Outcome, 'memory'>): number => outcomes.reduce((sum, it) => sum + it[key], 0);
  console.log(
    `${outcomes.length} runs, ${total('lines')} lines, ${total('rotations')} rotations, ${total('preemptedPods')} preempted pods`,
  );
  console.log(`runs that could not reach the server at their start: ${total('unreachable')}`);
  console.log(`lost lines: ${total('lost')}`);
  console.log(`warnings of a loss that cannot be ruled out: ${total('undecidable')}`);
  const keys = Object.keys(FAILURES) as (keyof typeof FAILURES)[];
  for (const key of keys) console.log(`${FAILURES[key]}: ${total(key)}`);
  const isExercised = total('rotations') > 0 && total('preemptedPods') > 0;
  if (!isExercised)
    console.log('No log was rotated or no pod preempted, so this proves too little. Run it for longer.');
  const isReachable = total('unreachable') <= outcomes.length * MAX_UNREACHABLE_SHARE;
  return isExercised && isReachable && keys.every((key) => total(key) === 0);
}

/** The first quarter is left out, since the heap is still growing to its working size. */
function memoryIsFlat(name: string, { memory }: Outcome): boolean {
  const quarter = (n: number): number => median(memory.slice((memory.length * n) / 4, (memory.length * (n + 1)) / 4));
  const quarters = [0, 1, 2, 3].map((n) => quarter(n).toFixed(0)).join(', ');
  const isFlat = quarter(3) - quarter(1) <= ALLOWED_GROWTH_MB;
  console.log(`memory of the long run over ${name}, by quarter: ${quarters} MB, ${isFlat ? 'flat' : 'NOT FLAT'}`);
  return isFlat;
}
