// npm run test:soak -- [--minutes 10] [--seed 1]
import { parseArgs } from 'node:util';
import { provideCluster } from '../../build/cluster/control.ts';
import { Cluster } from '../support/cluster.ts';
import { median } from '../support/memory.ts';
import { Stage } from '../support/stage.ts';
import { Saboteur } from './faults.ts';
import { Random } from './random.ts';
import { type Outcome, submit } from './submission.ts';

const CLIENTS_A_PROTOCOL = 3;
const ALLOWED_GROWTH_MB = 15;

const { values: flags } = parseArgs({
  options: { minutes: { type: 'string', default: '10' }, seed: { type: 'string', default: '1' } },
});
const seconds = Math.round(Number(flags.minutes) * 60);
const random = (purpose: string): Random => new Random(`${flags.seed} ${purpose}`);

// A port of its own, since it restarts components.
const provided = await provideCluster({ CLUSTER_PORT: '17460' });
const cluster = await Cluster.connect(provided);
const stages = { http2: new Stage(cluster), http1: new Stage(cluster) };
try {
  for (const stage of Object.values(stages)) {
    await stage.open();
    if (cluster.hasKueue) await stage.queue();
  }
  await soak(Date.now() + seconds * 1000);
} finally {
  for (const stage of Object.values(stages)) await stage.close();
  await provided.release();
}

async function soak(deadline: number): Promise<void> {
  console.log(`${flags.minutes} minutes of faults, with seed ${flags.seed}`);
  const saboteur = new Saboteur(deadline);
  const named = Object.entries(stages);
  await saboteur.spoilRequests(stages.http1, random('requests'));
  const [long, short] = await Promise.all([
    // The kubelet rotates a log at 10 MB, after which a reconnect really does lose lines. These stay below that.
    Promise.all(
      named.map(([id, stage]) =>
        submit(stage, { id, pods: 1, seconds, perSecond: Math.ceil(120_000 / seconds), code: 0 }),
      ),
    ),
    Promise.all(
      named.flatMap(([name, stage]) =>
        Array.from({ length: CLIENTS_A_PROTOCOL }, (_, n) => keepSubmitting(stage, `${name}-${n}`, deadline)),
      ),
    ),
    ...named.map(([name, stage]) => saboteur.breakLinks(stage, random(`${name} links`))),
    provided.control && saboteur.restartComponents(stages.http2, random('restarts')),
  ]);
  console.log(
    `Faults: ${Object.entries(saboteur.counts)
      .map(([name, count]) => `${name} ×${count}`)
      .join(', ')}`,
  );
  const verdicts = [
    countsAreZero([...long, ...short.flat()]),
    ...long.map((outcome, n) => memoryIsFlat(String(named[n]?.[0]), outcome)),
  ];
  if (verdicts.includes(false)) process.exitCode = 1;
}

async function keepSubmitting(stage: Stage, client: string, deadline: number): Promise<Outcome[]> {
  const choose = random(client);
  const outcomes: Outcome[] = [];
  while (Date.now() < deadline) {
    const pods = choose.pick([1, 1, 3]);
    const plan = {
      id: `${client}-${outcomes.length}`,
      pods,
      seconds: choose.between(1, 15),
      perSecond: choose.pick([1, 50, 1000]),
      code: pods === 1 ? choose.pick([0, 1, 7, 42]) : 0,
      isQueued: cluster.hasKueue && choose.pick([true, false]),
    };
    outcomes.push(await submit(stage, plan));
  }
  return outcomes;
}

function countsAreZero(outcomes: Outcome[]): boolean {
  const total = (key: Exclude<keyof Outcome, 'memory'>): number =>
    outcomes.reduce((sum, outcome) => sum + Number(outcome[key]), 0);
  const jobs = outcomes.length - total('neverSubmitted');
  console.log(
    `${jobs} Jobs with ${total('lines')} lines; ${total('neverSubmitted')} more runs gave up before submitting`,
  );
  const counts = {
    'lost lines': total('lost'),
    'repeated lines': total('repeated'),
    'wrong verdicts': total('wrongVerdicts'),
    'duplicate Jobs': total('duplicateJobs'),
  };
  for (const [name, count] of Object.entries(counts)) console.log(`${name}: ${count}`);
  return jobs > total('neverSubmitted') && Object.values(counts).every((count) => count === 0);
}

/** The first quarter is left out: the heap is still finding its size. */
function memoryIsFlat(name: string, { memory }: Outcome): boolean {
  const quarter = (n: number): number => median(memory.slice((memory.length * n) / 4, (memory.length * (n + 1)) / 4));
  const quarters = [0, 1, 2, 3].map((n) => quarter(n).toFixed(0)).join(', ');
  const isFlat = quarter(3) - quarter(1) <= ALLOWED_GROWTH_MB;
  console.log(`memory of the long run over ${name}, by quarter: ${quarters} MB, ${isFlat ? 'flat' : 'NOT FLAT'}`);
  return isFlat;
}
