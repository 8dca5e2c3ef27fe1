import { IMAGE } from '../support/jobs.ts';
import { residentMegabytes } from '../support/memory.ts';
import { finalCondition, type Json } from '../support/resources.ts';
import type { Run } from '../support/run.ts';
import type { Stage } from '../support/stage.ts';
import { sleep, until } from '../support/until.ts';
import { compareLogs, type LogFindings } from './compare.ts';
import type { Saboteur } from './faults.ts';
import type { NodeLogs } from './node-logs.ts';
import { stallsOf } from './stalls.ts';
import { trueExitCode } from './verdict.ts';

/** A fault on the user's own machine. */
export type LocalFault =
  'stalled reader' | 'stalled reader and full temp folder' | 'full --log-dir' | 'stopped process';

/** Each pod prints `perSecond` numbered lines of `width` bytes a second. The Job ends with `code`. */
export type Plan = {
  name: string;
  pods: number;
  seconds: number;
  perSecond: number;
  width: number;
  code: number;
  isQueued?: boolean;
  fault?: LocalFault;
};

export type SoakContext = { saboteur: Saboteur; nodeLogs: NodeLogs; fullFolder: string; deadline: number };

export type Outcome = LogFindings & {
  rotations: number;
  preemptedPods: number;
  wrongVerdicts: number;
  duplicateJobs: number;
  /** A Job whose `--log-dir` was full was deleted, or the user was not told. */
  unsafeCleanUps: number;
  /** The server never answered its first requests, so it said so and made nothing. */
  unreachable: number;
  /** It submitted nothing, for any other reason. */
  refused: number;
  /** Resident MB, once a second. */
  memory: number[];
};

const LOCAL_FAULT_SECONDS = 22;
/** After the last fault, the cluster has this long to end a Job, and kjob to notice. */
const GUARD_SECONDS = 420;

/** Runs one Job through kjob, and checks what it printed and returned against the node and the cluster. */
export async function submit(stage: Stage, plan: Plan, context: SoakContext): Promise<Outcome> {
  const { name, fault } = plan;
  const startedAt = Date.now();
  const run = start(stage, plan, context);
  const memory: number[] = [];
  const sampler = setInterval(() => memory.push(residentMegabytes(run.child.pid, 'VmRSS')), 1000);
  const guard = setTimeout(() => run.kill(), context.deadline + GUARD_SECONDS * 1000 - startedAt);
  await Promise.all([run.ended, fault && inject(fault, run)]);
  clearInterval(sampler);
  clearTimeout(guard);

  const list = (resource: string): Promise<Json[]> =>
    until(() => stage.list(`${resource}?labelSelector=submission=${name}`).catch(() => undefined));
  const [jobs, pods] = [await list('jobs'), await list('pods')];
  const truth = context.nodeLogs.take(stage.namespace, name);
  const wasDisturbed = context.saboteur.hasHit(stage, startedAt) || (fault ?? 'full --log-dir') !== 'full --log-dir';
  const deletedPods = new Set([...truth.keys()].filter((pod) => !pods.some(({ metadata }) => metadata.name === pod)));
  const stdout = run.bytes.toString('latin1').split('\n').slice(0, -1);
  const isUnsubmitted = run.code === 125 && jobs.length === 0 && truth.size === 0;
  const isUnreachable =
    isUnsubmitted && run.stderr.includes('cannot reach') && context.saboteur.hasHit(stage, startedAt);
  const trueCode = jobs[0] && trueExitCode(jobs[0], pods);
  const isUnsafe = fault === 'full --log-dir' && !isUnsubmitted && !(jobs[0] && /no space left/.test(run.stderr));
  const outcome = {
    ...compareLogs(truth, { stdout, stderr: run.stderr, wasDisturbed, deletedPods }),
    rotations: [...truth.values()].reduce((sum, { files }) => sum + files - 1, 0),
    preemptedPods: plan.isQueued ? deletedPods.size : 0,
    wrongVerdicts: Number(!isUnsubmitted && run.code !== trueCode),
    duplicateJobs: Math.max(0, jobs.length - 1),
    unsafeCleanUps: Number(isUnsafe),
    unreachable: Number(isUnreachable),
    refused: Number(isUnsubmitted && !isUnreachable),
    memory,
  };
  await report(stage, plan, run, outcome, jobs[0] ? stallsOf(jobs[0], pods) : []);
  if (jobs[0] && !finalCondition(jobs[0])) console.log(`${name}: the cluster never ended it`);
  for (const { metadata } of jobs) await stage.remove(`jobs/${metadata.name}`).catch(() => {});
  return outcome;
}

/** The counts that must be 0. */
export const FAILURES = {
  silentLosses: 'silent losses',
  falseWarnings: 'false warnings',
  repeatedOrReordered: 'repeated or reordered lines',
  altered: 'altered lines',
  wrongVerdicts: 'wrong verdicts',
  duplicateJobs: 'duplicate Jobs',
  unsafeCleanUps: 'unsafe clean-ups',
  refused: 'failed submissions',
} as const;

function start(stage: Stage, plan: Plan, { fullFolder }: SoakContext): Run {
  const { name, pods, seconds, perSecond, width, code, isQueued, fault } = plan;
  const program = `BEGIN { for (s = 0; s < ${seconds}; s++) {
    for (i = 0; i < ${perSecond}; i++) { n++; printf "%d%${width}d\\n", n, n }
    fflush(); system("sleep 1") } }`;
  const flags = [
    // A random suffix, so that a second create of one submission would show as a second Job.
    `--filename=${stage.write(`${name}.json`, manifestFor(name))}`,
    `--array=${pods}`,
    '--retries=0',
    `--label=submission=${name}`,
    '--prefix=always',
    '--grace-period=2',
    ...(isQueued ? ['--queue=main', '--cpu=10m'] : []),
    ...(fault === 'full --log-dir' ? ['--rm', `--log-dir=${fullFolder}/logs`] : []),
  ];
  const env = fault === 'stalled reader and full temp folder' ? { TMPDIR: fullFolder } : {};
  return stage.kjob(['run', ...flags, '--', 'sh', '-c', `awk '${program}'; exit ${code}`], { env });
}

function manifestFor(name: string): Json {
  const spec = { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: IMAGE }] } } };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { generateName: `${name}-` }, spec };
}

async function inject(fault: LocalFault, run: Run): Promise<void> {
  if (fault === 'full --log-dir') return;
  const { stdout } = run.child;
  await Promise.race([run.ended, new Promise((resolve) => stdout.once('data', resolve))]);
  if (fault === 'stopped process') run.kill('SIGSTOP');
  else stdout.pause();
  await sleep(LOCAL_FAULT_SECONDS);
  run.kill('SIGCONT');
  stdout.resume();
}

async function report(stage: Stage, plan: Plan, run: Run, outcome: Outcome, stalls: string[]): Promise<void> {
  const failures = Object.entries(FAILURES).flatMap(([key, label]) => {
    const count = outcome[key as keyof typeof FAILURES];
    return count > 0 ? `${count} ${label}` : [];
  });
  if (failures.length + stalls.length === 0) return;
  console.log(
    `${JSON.stringify(plan)}: exit ${run.code}, ${outcome.lost} lost; ${[...failures, ...stalls].join(', ')}`,
  );
  const events = stalls.length > 0 ? await stage.list('events').catch(() => []) : [];
  const own = events.filter(({ involvedObject }) => involvedObject.name.startsWith(`${plan.name}-`));
  const eventLines = own.map(({ lastTimestamp, eventTime, message }) => `${lastTimestamp ?? eventTime} ${message}\n`);
  console.log(`${eventLines.join('')}${run.stderr.slice(-2500)}`.replace(/^(?=.)/gm, '    '));
}
