import type { Ending } from '../events/ending.ts';
import { isIndexed } from '../objects/job.ts';
import { indexOf } from '../objects/pod.ts';
import { completionsOf, type Completion } from '../results/completions.ts';
import type { MainExit } from '../state/main-exit.ts';
import type { JobReport } from '../state/report.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

/** Its state is the program's, while the Job itself still counts as running. */
export function endingFromMainExit({ status }: MainExit, report: JobReport): Ending {
  const { state, reason, message, nextStep = null, exit, failedContainer = null } = status;
  return {
    state,
    reason,
    message,
    nextStep,
    exitCode: exit?.code ?? 1,
    exitCodeSource: exit?.source ?? 'kjob',
    report: { ...report, culprit: failedContainer },
  };
}

/** The Job's completions, as they would be if the held pods had ended with their main containers. */
export function completionsAtMainExit({ heldPods }: MainExit, { job, report, pods }: TrackedJob): Completion[] {
  const byIndex = new Map(heldPods.map((held) => [indexOf(held.history.pod), held]));
  const unassigned = heldPods.values();
  return completionsOf(job, report, pods).map((completion) => {
    if (completion.state === 'succeeded') return completion;
    const held = isIndexed(job) && !report.sweep ? byIndex.get(completion.index) : unassigned.next().value;
    if (!held) return completion;
    const { exitCode, history } = held;
    return exitCode === 0
      ? { ...completion, state: 'succeeded', exitCode, pod: history.pod }
      : { ...completion, state: 'failed', exitCode };
  });
}
