import type { Cluster } from '../../cluster/cluster.ts';
import { parentOf } from '../../kinds/kinds.ts';
import type { ParentKind } from '../../kinds/parent-kind.ts';
import { PARENT_KINDS } from '../../kinds/parent-kinds.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import { usesColor } from '../../output/console.ts';
import type { JobReport } from '../../state/report.ts';
import { onAbort } from '../../support/abort.ts';
import { keepHeapSmall } from '../../support/heap.ts';
import { LiveJobs } from '../../track/live-jobs.ts';
import { openView } from '../../tui/view.tsx';
import type { App, Connected } from '../app.ts';
import type { GlobalFlags } from '../global-flags.ts';
import { liveSource } from './live-source.ts';

export type LiveViewOptions = {
  /** Undefined for all namespaces. */
  namespace: string | undefined;
  labelSelector?: string;
  /** By default, all. */
  kinds?: readonly ParentKind[];
  /** The Jobs that were named. With one, the view opens on it, and the list shows all others. */
  jobs: readonly Job[];
  color: GlobalFlags['color'];
  /** Under `run --rm`, how many Jobs quitting would delete now. */
  deletedOnQuit?: () => number;
};

export type ClosedView = {
  /** The last reports of the Jobs that were named; with none, of all. */
  reports: JobReport[];
  /** The user quit, and wants the clean-up of `--rm`. */
  deletesJobs: boolean;
};

/** The Jobs that the view will list. Stop its tracker when done. */
export function createLiveJobs(cluster: Cluster, options: LiveViewOptions, signal: AbortSignal): LiveJobs {
  const { namespace, labelSelector, jobs, kinds = PARENT_KINDS } = options;
  const names = new Set(jobs.map(nameOf));
  const parents = new Set(jobs.flatMap((job) => parentOf(job)?.name ?? []));
  const filter = (job: Job): boolean =>
    names.size <= 1 || names.has(nameOf(job)) || parents.has(parentOf(job)?.name ?? '');
  const scope = { namespace, labelSelector, jobs: jobs.length > 0 ? jobs : undefined, kinds };
  return new LiveJobs(cluster, { scope, filter, withQueueCounts: true }, signal);
}

/** Shows the view until the user quits. `existing` are the named Jobs that exist by now. */
export async function showLiveView(
  app: App,
  connected: Connected,
  live: LiveJobs,
  options: LiveViewOptions,
  existing: readonly Job[],
): Promise<ClosedView> {
  keepHeapSmall();
  const { host } = app;
  await live.start();
  const named = await Promise.all(existing.map((job) => live.track(job)));
  const view = openView({
    source: liveSource(app, connected, live),
    host,
    color: usesColor(host.stdout, options.color, host.env),
    title: { context: connected.context, namespace: options.namespace, selector: options.labelSelector },
    open: options.jobs.length === 1 ? named[0]?.ref : undefined,
    deletedOnQuit: options.deletedOnQuit,
  });
  const undoRedirects = [
    app.redirectEvents((event) => live.emit(event)),
    app.redirectTerminal((use) => view.withTerminal(use)),
  ];
  onAbort(live.tracker.signal, () => view.close());
  const { deletesJobs } = await view.closed.finally(() => undoRedirects.forEach((undo) => undo()));
  return { reports: (named.length > 0 ? named : live.trackedJobs).map(({ report }) => report), deletesJobs };
}
