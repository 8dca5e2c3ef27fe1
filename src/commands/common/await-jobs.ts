import { parseTargetNames } from '../../kinds/name-forms.ts';
import { PARENT_KINDS } from '../../kinds/parent-kinds.ts';
import { LATEST } from '../../objects/job.ts';
import type { Job } from '../../objects/kubernetes.ts';
import { AbortScope, untilAborted } from '../../support/abort.ts';
import { ignoreError } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import type { FlagValues } from '../../support/flags.ts';
import { listed } from '../../support/text.ts';
import { namespaceReader } from '../../track/find.ts';
import { Tracker } from '../../track/tracker.ts';
import { WatchFeed } from '../../track/watch-feed.ts';
import { AwaitedJobs } from '../../wait/awaited-jobs.ts';
import { timedOut, WaitStopped } from '../../wait/errors.ts';
import { setDeadline } from '../../wait/deadline.ts';
import type { Awaiting } from '../../wait/wait-for-awaited.ts';
import type { App, Connected } from '../app.ts';
import { earlierEndsText, noteEarlierEnds } from './earlier-ends.ts';
import type { AWAIT_FLAGS, SELECTOR_FLAG } from './flags.ts';
import { kindsOf } from './kinds.ts';
import { checkSelector, noteChoice } from './targets.ts';

type AwaitFlags = FlagValues<typeof AWAIT_FLAGS & typeof SELECTOR_FLAG> & { kind?: readonly string[] };

/** Undefined without `--await` and `--next`. Call it before the first request, since the wait counts from here. */
export function awaitedJobsOf(
  { cluster, namespace }: Connected,
  args: readonly string[],
  flags: AwaitFlags,
  filter?: (job: Job) => boolean,
): AwaitedJobs | undefined {
  if (!flags.await && !flags.next) return undefined;
  const { selector } = flags;
  checkSelector(selector, args);
  if (args.length === 0 && selector === undefined) {
    throw new UserError(`--${flags.next ? 'next' : 'await'} needs a Job to wait for`, {
      nextStep: 'Give a name, or -l SELECTOR.',
    });
  }
  if (args.includes(LATEST)) {
    throw new UserError(
      `${LATEST} is a Job that exists already, so it cannot go with --${flags.next ? 'next' : 'await'}`,
      {
        nextStep: 'Leave the flag out, or give the name of the Job that is to come.',
      },
    );
  }
  const names = parseTargetNames(args);
  const startedAt = cluster.clock.now();
  return new AwaitedJobs(cluster, {
    namespace,
    names,
    selector,
    kinds: kindsOf(flags).kinds,
    skipsEnded: flags.next,
    startedAt,
    filter,
  });
}

/** Calls `use` once the first Job exists, or the timeout has passed. The tracker runs until `use` is done. */
export async function whileAwaiting<T>(
  app: App,
  { cluster }: Connected,
  awaited: AwaitedJobs,
  timeoutMs: number,
  use: (awaiting: Awaiting) => Promise<T>,
): Promise<T> {
  const tracker = new Tracker({
    cluster,
    scope: awaited.scope,
    feed: WatchFeed,
    signal: app.signal,
    sink: (event) => app.report(event),
    onUntrackedJob: (job) => awaited.offer(job),
  });
  try {
    await awaitFirstJob(app, { awaited, tracker }, timeoutMs);
    return await use({ awaited, tracker });
  } finally {
    tracker.stop();
  }
}

/** Starts the tracker, and says what is missing. Resolves once one of the Jobs exists, or the timeout has passed. */
export async function awaitFirstJob(app: App, { awaited, tracker }: Awaiting, timeoutMs: number): Promise<void> {
  const { cluster } = tracker;
  const { startedAt, skipsEnded } = awaited.options;
  const scope = new AbortScope(tracker.signal);
  const cancelTimer = setDeadline(cluster.clock, startedAt + timeoutMs, () => scope.abort(timedOut(timeoutMs)));
  try {
    await untilAborted(tracker.start(), scope.signal);
    if (awaited.mayBeParent([...tracker.cache.jobs.values()]))
      await untilAborted(tracker.addKinds(PARENT_KINDS), scope.signal);
    const skipped = awaited.begin([...tracker.cache.jobs.values()]);
    for (const [name, target] of awaited.targetsByName) noteChoice(app, name, target);
    if (!skipsEnded) noteEarlierEnds(app, cluster, awaited.targets);
    noteAbsent(app, { awaited, tracker }, skipped);
    while (awaited.targets.length === 0) await awaited.changed.wait(scope.signal);
  } catch (error) {
    if (!(error instanceof WaitStopped)) throw error;
  } finally {
    cancelTimer();
    scope.release();
  }
}

function noteAbsent(app: App, { awaited, tracker }: Awaiting, skipped: readonly Job[]): void {
  const { cluster, signal } = tracker;
  const { absent, options } = awaited;
  const say = (message: string | undefined): void =>
    void (message && app.report({ type: 'notice', job: null, message }));
  const earlier = earlierEndsText(skipped, cluster.now());
  say(earlier && `${earlier}, so --next ignores ${skipped.length === 1 ? 'it' : 'them'}`);
  if (absent.length === 0) return;
  say(`waiting for ${listed(absent.map(({ text }) => text))} to be created in ${options.namespace}`);
  const reader = namespaceReader(cluster, options.namespace, signal);
  for (const { form, name } of options.names) {
    form.warnOfWait?.(name, reader).then(say, ignoreError(`get ${form.label(name)}`, signal));
  }
}
