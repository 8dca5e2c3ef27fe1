import { jobsOf } from '../../kinds/kinds.ts';
import { parseTargetName } from '../../kinds/name-forms.ts';
import { pointOf } from '../../objects/job.ts';
import type { Job } from '../../objects/kubernetes.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { Awaiting } from '../../wait/wait-for-awaited.ts';
import type { App, Connected } from '../app.ts';
import type { Invocation } from '../command.ts';
import { noteEarlierEnds } from '../common/earlier-ends.ts';
import { resolveNames, resolveTargets } from '../common/targets.ts';
import type { LOGS_FLAGS } from './flags.ts';

/** There is no Job where only `--log-dir` may have its logs, or where `--await` has timed out. */
export type FoundJobs = { name: string; jobs: Job[]; awaiting?: Awaiting };

/** Finds the Jobs whose logs are wanted, waiting for the first under `--await`, and calls `use` with them. */
export async function withFoundJobs(
  app: App,
  connected: Connected,
  { flags, names }: Pick<Invocation<typeof LOGS_FLAGS>, 'flags' | 'names'>,
  limits: WaitLimits,
  use: (found: FoundJobs) => Promise<void>,
): Promise<void> {
  const given = names[0] === undefined ? undefined : parseTargetName(names[0]);
  if (flags.await || flags.next) {
    const { awaitedJobsOf, whileAwaiting } = await import('../common/await-jobs.ts');
    // In a sweep, --index picks a point.
    const isChosen = (job: Job): boolean =>
      flags.index === undefined || [undefined, Number(flags.index)].includes(pointOf(job)?.index);
    const awaited = awaitedJobsOf(connected, names, flags, isChosen);
    if (awaited) {
      return whileAwaiting(app, connected, awaited, limits.timeoutMs, (awaiting) =>
        use({ name: awaited.targets[0]?.name ?? '', jobs: jobsOf(awaited.targets), awaiting }),
      );
    }
  }
  const mayBeSaved =
    flags['log-dir'] !== undefined && given && !given.form.describeChoice && flags.selector === undefined;
  const targets = await (mayBeSaved
    ? resolveNames(app, connected, names, { ignoreNotFound: true })
    : resolveTargets(app, connected, names, flags.selector));
  if (flags.follow) noteEarlierEnds(app, connected.cluster, targets);
  return use({ name: (targets[0] ?? given)?.name ?? '', jobs: jobsOf(targets) });
}
