import { Chalk } from 'chalk';
import { checkDeletable } from '../../actions/children.ts';
import { deleteJob } from '../../actions/delete.ts';
import { setSuspended } from '../../actions/suspend.ts';
import { jobRefOf } from '../../cluster/cluster.ts';
import type { EventSink } from '../../events/events.ts';
import { refOf, type JobRef } from '../../events/job-ref.ts';
import { loadPlan } from '../../input/load-plan.ts';
import { LogEvents } from '../../logs/log-events.ts';
import { noSubmitFlags } from '../../manifest/flags.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import type { JobManifest } from '../../objects/manifest.ts';
import { lastWordsIn } from '../../state/last-words.ts';
import { submit } from '../../submit/submit.ts';
import { onAbort } from '../../support/abort.ts';
import { ignoreError } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import { describeJob } from '../../track/describe.ts';
import type { LiveJobs } from '../../track/live-jobs.ts';
import type { TrackedJob } from '../../track/tracked-job.ts';
import type { LiveSource } from '../../tui/source.ts';
import { toYaml } from '../../yaml/write.ts';
import type { App, Connected } from '../app.ts';
import { currentUser } from './filters.ts';
import { planContext } from './plan-context.ts';
import { statusPage } from './status-page.ts';

const LAST_WORDS_TIMEOUT_MS = 10_000;

/** The live view's data, and the actions behind its keys. */
export function liveSource(app: App, connected: Connected, live: LiveJobs): LiveSource {
  const { cluster } = connected;
  const { signal } = live.tracker;
  const trackedOf = (ref: JobRef): TrackedJob => live.find(ref) ?? throwGone(ref);
  const jobOf = (ref: JobRef): Job => trackedOf(ref).job;
  return {
    subscribe: (sink) => live.subscribe(sink),
    readLogs: (ref, sink, until) => followLogs(live, ref, sink, until),
    now: () => cluster.now(),
    async lastWords(ref) {
      const { lastLinesWithin } = await import('../../logs/last-lines.ts');
      return lastWordsIn((await lastLinesWithin(LAST_WORDS_TIMEOUT_MS, cluster, trackedOf(ref), signal)) ?? []);
    },
    sampleUsage(ref, onSample, immediately) {
      const tracked = live.find(ref);
      return tracked ? live.tracker.usage.subscribe(tracked, onSample, { immediately }) : () => {};
    },
    async readQueues(withDetails) {
      const { readQueues } = await import('../../queues/read.ts');
      return readQueues(cluster, { namespace: live.tracker.namespace, withDetails }, signal);
    },
    async prepareShell(ref, pod) {
      const { prepareShell } = await import('./live-streams.ts');
      return prepareShell(cluster, trackedOf(ref), pod, app.host, signal);
    },
    async forwardPorts(ref, request, until) {
      const { forwardFromView } = await import('./live-streams.ts');
      return forwardFromView(cluster, jobOf(ref), request, until);
    },
    async describe(ref) {
      const description = await describeJob(cluster, jobOf(ref), signal);
      return (await statusPage(cluster, description, { colors: new Chalk({ level: 0 }) }, signal)).join('\n');
    },
    async yaml(ref) {
      const job = (await cluster.get<JobManifest>(jobRefOf(jobOf(ref)), signal, 'briefly')) ?? throwGone(ref);
      return toYaml({ ...job, metadata: { ...job.metadata, managedFields: undefined } });
    },
    suspend: async (ref) => void (await setSuspended(cluster, jobOf(ref), true, signal)),
    resume: async (ref) => void (await setSuspended(cluster, jobOf(ref), false, signal)),
    async delete(ref) {
      await checkDeletable(cluster, jobOf(ref), signal);
      await deleteJob(cluster, jobOf(ref), signal);
    },
    async runAgain(ref) {
      if (ref.kind) throw new UserError(`a ${ref.kind} cannot be copied`, { nextStep: 'Run its manifest again.' });
      const flags = { ...noSubmitFlags(), from: `job/${nameOf(jobOf(ref))}` };
      const context = planContext(app, { ...connected, namespace: ref.namespace });
      const [planned] = (await loadPlan({ name: undefined, command: [], flags }, context)).jobs;
      const { job } = await submit(cluster, planned ?? throwGone(ref), {
        names: { reattach: false, replaceFailed: false, replace: false, deletesJobs: false },
        submittedAt: new Date(cluster.clock.now()).toISOString(),
        submittedBy: await currentUser(connected, signal),
        signal,
        graceSignal: signal,
      });
      await live.track(job);
      return refOf(job);
    },
  };
}

function followLogs(live: LiveJobs, ref: JobRef, sink: EventSink, signal: AbortSignal): void {
  const { tracker } = live;
  const tracked = live.find(ref);
  if (!tracked) return;
  // Past events show which attempts' logs are missing.
  tracker.track(tracked.job, { withPastEvents: true }).catch(ignoreError('list events', signal));
  const logs = new LogEvents(tracker, tracked, { follow: true }, sink, signal);
  onAbort(signal, () => {
    tracker.release(tracked);
    void logs.stop();
  });
}

function throwGone({ name }: JobRef): never {
  throw new UserError(`job/${name} is no longer in the cluster`);
}
