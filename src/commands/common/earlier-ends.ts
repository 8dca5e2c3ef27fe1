import type { Cluster } from '../../cluster/cluster.ts';
import type { Target } from '../../kinds/kind.ts';
import { jobsOf } from '../../kinds/kinds.ts';
import { typedNameOf, verdictTimeOf } from '../../objects/job.ts';
import type { Job } from '../../objects/kubernetes.ts';
import { formatDuration } from '../../support/duration.ts';
import type { App } from '../app.ts';

/** A Job that had already ended may be the last release's, and not the one that the user has in mind. */
export function noteEarlierEnds(app: App, cluster: Cluster, targets: readonly Target[]): void {
  const text = earlierEndsText(jobsOf(targets), cluster.now());
  if (text) app.report({ type: 'notice', job: null, message: `${text}; --next would wait for a new one` });
}

/** Undefined where none of the Jobs has ended. */
export function earlierEndsText(jobs: readonly Job[], now: number): string | undefined {
  const ended = jobs.flatMap((job) => {
    const at = verdictTimeOf(job);
    return at === undefined ? [] : [{ name: typedNameOf(job), at }];
  });
  const latest = ended.sort((a, b) => a.at - b.at).at(-1);
  if (!latest) return undefined;
  const ago = `${formatDuration(now - latest.at)} ago`;
  return ended.length === 1
    ? `${latest.name} had already ended ${ago}`
    : `${ended.length} Jobs had already ended, the last ${ago}`;
}
