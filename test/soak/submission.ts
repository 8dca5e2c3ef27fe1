import { IMAGE } from '../support/jobs.ts';
import { residentMegabytes } from '../support/memory.ts';
import { compareLines } from '../support/run.ts';
import type { Stage } from '../support/stage.ts';
import { finalCondition, type Json } from '../support/resources.ts';
import { until } from '../support/until.ts';
import { owedLines, trueExitCode } from './truth.ts';

/** Each pod prints `perSecond` numbered lines a second. The Job ends with `code`. */
export type Plan = { id: string; pods: number; seconds: number; perSecond: number; code: number; isQueued?: boolean };

export type Outcome = {
  lines: number;
  lost: number;
  repeated: number;
  wrongVerdicts: number;
  duplicateJobs: number;
  /** It met an outage before its first answer, said so, and made nothing. */
  neverSubmitted: boolean;
  /** Resident MB, once a second. */
  memory: number[];
};

/** Long enough for any fault to pass. A run that takes longer has hung. */
const PATIENCE_SECONDS = 240;

/** Runs one Job through kjob, and holds what it printed and returned against the plan. */
export async function submit(stage: Stage, { id, pods, seconds, perSecond, code, isQueued }: Plan): Promise<Outcome> {
  // The last sleep is for the test cluster's containerd, which drops output that is unread at exit.
  const script = `for s in $(seq 0 ${seconds - 1}); do
    seq $((s * ${perSecond} + 1)) $(((s + 1) * ${perSecond})); sleep 1
  done; sleep 1; exit ${code}`;
  const queue = isQueued ? ['--queue=main', '--cpu=10m'] : [];
  const flags = [`--image=${IMAGE}`, `--array=${pods}`, `--label=submission=${id}`, '--prefix=always', ...queue];
  const run = stage.kjob(['run', ...flags, '--', 'sh', '-c', script]);
  const memory: number[] = [];
  const sampler = setInterval(() => memory.push(residentMegabytes(run.child.pid, 'VmRSS')), 1000);
  const guard = setTimeout(() => run.kill(), (seconds * 1.5 + PATIENCE_SECONDS) * 1000);
  await run.ended;
  clearInterval(sampler);
  clearTimeout(guard);

  const list = (what: string): Promise<Json[]> =>
    until(() => stage.list(`${what}?labelSelector=submission=${id}`).catch(() => undefined));
  const [jobs, itsPods] = [await list('jobs'), await list('pods')];
  for (const { metadata } of jobs) await stage.remove(`jobs/${metadata.name}`).catch(() => {});
  const neverSubmitted = run.code === 125 && jobs.length === 0;
  const trueCode = jobs[0] && trueExitCode(jobs[0], itsPods);
  const expected = owedLines(itsPods, run.lines, { lines: seconds * perSecond, code });
  const { lost, extra: repeated } = compareLines(run.lines, expected);
  // A node can leave a pod pending for minutes after a restart. To be still waiting for that Job is right.
  const neverEnded = jobs.length === 1 && !finalCondition(jobs[0]) && run.code === 'SIGKILL';
  if (neverEnded)
    console.log(`${id}: the cluster never ended it: ${JSON.stringify(itsPods.map(({ status }) => status))}`);
  const wrongVerdicts = Number(!neverSubmitted && !neverEnded && run.code !== trueCode);
  const duplicateJobs = Math.max(0, jobs.length - 1);
  if (lost + repeated + wrongVerdicts + duplicateJobs > 0 || neverSubmitted) {
    console.log(`${id}: exit ${run.code} for ${trueCode}, ${lost} lost, ${repeated} repeated, ${jobs.length} Jobs`);
    console.log(run.stderr.slice(-1500).replace(/^(?=.)/gm, '    '));
  }
  return { lines: expected.length, lost, repeated, wrongVerdicts, duplicateJobs, neverSubmitted, memory };
}
