import { ContactLost } from '../cluster/errors.ts';
import type { Ending } from '../events/ending.ts';
import type { EndEvent } from '../events/events.ts';
import { refOf } from '../events/job-ref.ts';
import { jobsOf } from '../kinds/kinds.ts';
import { typedNameOf } from '../objects/job.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';
import { ignoreError } from '../support/debug.ts';
import { EXIT } from '../support/exit-codes.ts';
import type { Tracker } from '../track/tracker.ts';
import type { AwaitedJobs } from './awaited-jobs.ts';
import { endingFromError } from './endings.ts';
import type { WaitOptions } from './options.ts';
import { WaitGroup } from './wait-group.ts';

/** Helm creates its next hook a moment after the one before has ended. */
const NEXT_MATCH_MS = 3000;
/** Helm deletes a hook's earlier Job, waits until it is gone, and only then creates the new one. */
const REPLACEMENT_MS = 30_000;

/** The tracker has watched since before the Jobs existed, so it has the last state of one that is gone again. */
export type Awaiting = { awaited: AwaitedJobs; tracker: Tracker };

/** Follows each Job from the moment it appears, until every name has had one and all have ended. */
export async function waitForAwaited({ awaited, tracker }: Awaiting, options: WaitOptions): Promise<EndEvent[]> {
  const { startedAt, selector } = awaited.options;
  const group = new WaitGroup(tracker.cluster, [], options, { sharedTracker: tracker, startedAt });
  const ends = new Map<string, EndEvent>();
  const active = new Set<Promise<void>>();
  const follow = async (job: Job): Promise<void> => {
    const say = (message: string): void => void options.sink({ type: 'notice', job: null, message });
    if (!awaited.existed(job)) say(`${typedNameOf(job)} was created`);
    const { ending } = await group.follow(job);
    if (ending.state === 'deleted' && awaited.options.skipsEnded && awaited.existed(job)) {
      say(`${typedNameOf(job)}, which is older than this command, was deleted; waiting for one to replace it`);
      if (await waitForReplacement(awaited, job, tracker, group.signal)) return;
    }
    const end = { type: 'end', job: refOf(job), ending } as const;
    ends.set(uidOf(job), end);
    group.end(end);
  };
  try {
    for (let isIdle = false; ;) {
      const jobs = awaited.take();
      for (const job of jobs) {
        const followed: Promise<void> = follow(job).finally(() => (active.delete(followed), awaited.changed.notify()));
        active.add(followed);
      }
      const wasIdle = isIdle;
      isIdle = active.size === 0 && awaited.absent.length === 0;
      if (group.signal.aborted || (isIdle && (wasIdle || selector === undefined))) break;
      const changed = awaited.changed.wait(group.signal, isIdle ? NEXT_MATCH_MS : undefined);
      await changed.catch(ignoreError('wait', group.signal));
    }
    await Promise.all(active);
    const absent = absentEnds(awaited, group.signal.reason);
    for (const end of absent) void options.sink(end);
    return [...jobsOf(awaited.targets).flatMap((job) => ends.get(uidOf(job)) ?? []), ...absent];
  } finally {
    group.close();
  }
}

/** An end for each name or selector that still has no Job when `cause` stops the wait. */
export function absentEnds({ absent, options }: AwaitedJobs, cause: unknown): EndEvent[] {
  const stopped = endingFromError(cause, null);
  const unknown = cause instanceof ContactLost ? ({ reason: 'ContactLost', exitCode: EXIT.unknown } as const) : {};
  return absent.map(({ label, text }) => {
    const ending: Ending = { ...stopped, ...unknown, message: `${stopped.message}: still waiting for ${text}` };
    return { type: 'end', job: { namespace: options.namespace, name: label, uid: null }, ending };
  });
}

async function waitForReplacement(
  awaited: AwaitedJobs,
  job: Job,
  tracker: Tracker,
  signal: AbortSignal,
): Promise<boolean> {
  const { clock } = tracker.cluster;
  const deadline = clock.now() + REPLACEMENT_MS;
  while (!awaited.replace(job)) {
    if (signal.aborted || clock.now() >= deadline) return false;
    await awaited.changed.wait(signal, deadline - clock.now()).catch(ignoreError('wait', signal));
  }
  return true;
}
