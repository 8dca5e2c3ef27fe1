import { Chalk } from 'chalk';
import type { JobScope } from '../../track/watch-feed.ts';
import { resourceRefOf } from '../../cluster/cluster.ts';
import { deleteJob, setSuspended } from '../../actions/actions.ts';
import { describeJob } from '../../track/describe.ts';
import type { LiveSource } from '../../events/events.ts';
import { type JobRef, refOf } from '../../events/job-ref.ts';
import { LiveJobs } from '../../track/live.ts';
import { submit } from '../../submit/submit.ts';
import { loadPlan } from '../../input/load-plan.ts';
import { noSubmitFlags } from '../../manifest/flags.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import { MARK } from '../../objects/marks.ts';
import { usesColor } from '../../output/console.ts';
import { statusText } from '../../output/status-text.ts';
import type { JobReport } from '../../state/report.ts';
import { onAbort } from '../../support/abort.ts';
import { UserError } from '../../support/errors.ts';
import { keepHeapSmall } from '../../support/heap.ts';
import { toYaml } from '../../yaml/write.ts';
import { openView } from '../../tui/view.ts';
import type { App, Connected } from '../app.ts';
import type { GlobalFlags } from '../global-flags.ts';
import { submitter } from './filters.ts';
import { planContext } from './planning.ts';

export type Viewing = {
  scope: JobScope;
  /** The Jobs that were named. With one, the view opens on it, and the list shows all others. */
  jobs: readonly Job[];
  color: GlobalFlags['color'];
};

/** Shows the live view until the user quits. Resolves to the last reports: of the named Jobs, or else of all. */
export async function showLiveView(
  app: App,
  connected: Connected,
  { scope, jobs, color }: Viewing,
): Promise<JobReport[]> {
  keepHeapSmall();
  const { host } = app;
  const names = new Set(scope.names);
  const sweeps = new Set(jobs.flatMap((job) => job.metadata?.labels?.[MARK.sweep] ?? []));
  const shows = (job: Job): boolean =>
    names.size <= 1 || names.has(nameOf(job)) || sweeps.has(job.metadata?.labels?.[MARK.sweep] ?? '');
  const live = new LiveJobs(connected.cluster, scope, app.signal, shows);
  const undoRedirects: (() => void)[] = [];
  try {
    await live.start({ withQueues: true });
    const named = await Promise.all(jobs.map((job) => live.track(job)));
    const view = openView({
      source: liveSource(app, connected, live),
      host,
      color: usesColor(host.stdout, color, host.env),
      title: { context: connected.context, namespace: scope.namespace, selector: scope.labelSelector },
      open: names.size === 1 ? named[0]?.ref : undefined,
    });
    undoRedirects.push(
      app.redirectEvents((event) => live.emit(event)),
      app.redirectTerminal((use) => view.withTerminal(use)),
    );
    onAbort(live.signal, () => view.close());
    await view.closed;
    return named.length > 0 ? named.map((tracker) => tracker.report) : live.reports();
  } finally {
    for (const undo of undoRedirects) undo();
    live.stop();
  }
}

function liveSource(app: App, connected: Connected, live: LiveJobs): LiveSource {
  const { cluster } = connected;
  const { signal } = live;
  const jobOf = (ref: JobRef): Job => live.jobOf(ref) ?? gone(ref);
  return {
    subscribe: (sink) => live.subscribe(sink),
    readLogs: (job, sink, until) => live.readLogs(job, sink, until),
    now: () => cluster.now(),
    async describe(ref) {
      const { report, usage } = await describeJob(cluster, jobOf(ref), signal);
      return statusText(report, usage, cluster.now(), new Chalk({ level: 0 })).join('\n');
    },
    async yaml(ref) {
      const job = (await cluster.get<Job>(resourceRefOf('jobs', jobOf(ref)), signal, 'briefly')) ?? gone(ref);
      return toYaml({ ...job, metadata: { ...job.metadata, managedFields: undefined } });
    },
    suspend: async (ref) => void (await setSuspended(cluster, jobOf(ref), true, signal)),
    resume: async (ref) => void (await setSuspended(cluster, jobOf(ref), false, signal)),
    delete: async (ref) => deleteJob(cluster, jobOf(ref), signal),
    async runAgain(ref) {
      const request = {
        name: undefined,
        command: [],
        flags: { ...noSubmitFlags(), from: `job/${nameOf(jobOf(ref))}` },
      };
      const [planned] = (await loadPlan(request, planContext(app, { ...connected, namespace: ref.namespace }))).jobs;
      const submitting = {
        reattach: false,
        replaceFailed: false,
        submittedBy: await submitter(connected, signal),
        signal,
        afterGrace: signal,
      };
      const { job } = await submit(cluster, planned ?? gone(ref), submitting);
      await live.track(job);
      return refOf(job);
    },
  };
}

function gone({ name }: JobRef): never {
  throw new UserError(`job/${name} is no longer in the cluster`);
}
