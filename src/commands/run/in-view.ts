import type { EndEvent, EventSink, JobEvent } from '../../events/events.ts';
import type { Plan } from '../../manifest/plan.ts';
import { namespaceOf, type Job } from '../../objects/kubernetes.ts';
import { LeaveRunning, type RunOptions } from '../../submit/options.ts';
import { runJobs } from '../../submit/run-jobs.ts';
import { AbortScope } from '../../support/abort.ts';
import { explain } from '../../support/errors.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { Interruption } from '../../support/host.ts';
import type { App, Connected } from '../app.ts';
import { createLiveJobs, showLiveView, type LiveViewOptions } from '../common/live-view.ts';

/** Runs the plan behind the live view, which opens with the first Job. Ends and errors are printed after it closes. */
export async function runInView(
  app: App,
  connected: Connected,
  plan: Plan,
  options: RunOptions,
  color: LiveViewOptions['color'],
): Promise<EndEvent[]> {
  const jobs = plan.jobs.map(({ job }) => job);
  /** The names of the Jobs that were created, and have not ended. */
  const unfinished = new Set<string>();
  const deletedOnQuit = options.cleanUp.rm ? () => unfinished.size : undefined;
  const viewOptions = { namespace: namespaceOf(jobs[0] ?? {}), jobs, color, deletedOnQuit };
  const live = createLiveJobs(connected.cluster, viewOptions, app.signal);
  const run = new AbortScope(app.signal);
  const deferred: JobEvent[] = [];
  let viewClosed: Promise<void> | undefined;
  const showView = async (first: Job): Promise<void> => {
    const closed = await showLiveView(app, connected, live, viewOptions, [first]).catch((error: unknown) => {
      deferred.unshift({ type: 'error', job: null, message: explain(error) });
    });
    // Only the user's own choice deletes a running Job. A view that failed does not.
    run.abort(new (closed?.deletesJobs ? Interruption : LeaveRunning)('quit', EXIT.interrupted));
  };
  const sink: EventSink = (event) => {
    if (!viewClosed) void options.wait.sink(event);
    else if (outlastsView(event)) deferred.push(event);
    if (event.type === 'created') unfinished.add(event.job.name);
    if (event.type === 'end') unfinished.delete(event.job.name);
    if (event.type === 'created' && viewClosed) live.emit(event);
    if (event.type === 'created') viewClosed ??= showView(event.created);
  };
  try {
    const wait = { ...options.wait, sink, signal: run.signal };
    const ends = await runJobs(connected.cluster, plan, { ...options, wait, sharedTracker: live.tracker });
    await viewClosed;
    for (const event of deferred) void options.wait.sink(event);
    return ends;
  } finally {
    live.tracker.stop();
  }
}

const outlastsView = (event: JobEvent): boolean =>
  ['end', 'error', 'gap'].includes(event.type) || (event.type === 'notice' && event.isWarning === true);
