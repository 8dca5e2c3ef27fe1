import type { Cluster } from '../../cluster/cluster.ts';
import { ApiError, isRbacDenial } from '../../cluster/errors.ts';
import { isOpenShift } from '../../cluster/openshift.ts';
import type { EventSink, JobEvent } from '../../events/events.ts';
import { jobAsTarget } from '../../kinds/kinds.ts';
import { nameOf } from '../../objects/kubernetes.ts';
import { queueNameOf } from '../../objects/kueue.ts';
import type { JobManifest } from '../../objects/manifest.ts';
import { trim } from '../../objects/trim.ts';
import { isEnd } from '../../state/report.ts';
import { createOnce } from '../../submit/create.ts';
import { AbortScope } from '../../support/abort.ts';
import { noteIgnored } from '../../support/debug.ts';
import { explain, UserError } from '../../support/errors.ts';
import { Semaphore } from '../../support/semaphore.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import { ContainerTracker } from '../container-tracker.ts';
import { NoRunningPod } from '../errors.ts';
import { checkStreamPermission } from '../permission.ts';
import type { ContainerRef } from '../protocol.ts';
import { readClaimUsers, type ClaimRef } from './claim-users.ts';
import { helperJob } from './helper-job.ts';
import { checkQueue, chooseQueue } from './helper-queue.ts';
import { firstSettings, settingsAfterRefusal, type HelperChoices, type HelperSettings } from './helper-settings.ts';

const MAX_TRIES = 8;
const DELETE_TIMEOUT_MS = 10_000;
const REFUSALS = ['FailedCreate', 'ResourceQuotaFull', 'ExceedsResourceQuota'];

export type ClaimHelperOptions = ClaimRef & {
  choices: HelperChoices;
  image: string;
  isReadOnly: boolean;
  limits: WaitLimits;
  /** Receives notices, and the reports that say why the helper waits. */
  sink: EventSink;
};

/** The cluster refused the Job or its pod. */
class HelperRefused extends Error {}

/** A Job that mounts a claim, so that commands can run next to its files. Call `close` on every path. */
export class ClaimHelper {
  readonly #cluster: Cluster;
  readonly #options: ClaimHelperOptions;
  readonly #starting = new Semaphore(1);
  #job: JobManifest | undefined;
  #tracker: ContainerTracker | undefined;

  constructor(cluster: Cluster, options: ClaimHelperOptions) {
    this.#cluster = cluster;
    this.#options = options;
  }

  /** Starts the Job if need be, or waits out its preemption. One that has ended, as after an idle time, is replaced. */
  container(signal: AbortSignal): Promise<ContainerRef> {
    return this.#starting.run(async () => {
      const state = this.#tracker?.tracked.report.state;
      if (this.#tracker && state && (!isEnd(state) || state === 'deleted')) return this.#tracker.waitForRunning(signal);
      await this.close();
      return this.#start(signal);
    });
  }

  /** Deletes the Job. It works after an interrupt too, and never rejects. */
  async close(): Promise<void> {
    const job = this.#job;
    this.#tracker?.stop();
    this.#job = this.#tracker = undefined;
    if (!job) return;
    const timeout = new AbortScope();
    const cancel = this.#cluster.clock.setTimer(DELETE_TIMEOUT_MS, () => timeout.abort(new Error('no answer')));
    await this.#cluster.delete('jobs', job, timeout.signal).catch((error: unknown) => {
      this.#notify(`warning: job/${nameOf(job)} is left, and goes by itself after it has run: ${explain(error)}`);
    });
    cancel();
  }

  /** No API says what a namespace's policies allow, so each refusal decides the next try. */
  async #start(signal: AbortSignal): Promise<ContainerRef> {
    const cluster = this.#cluster;
    const { namespace, claim, choices, image, isReadOnly } = this.#options;
    const checks = [
      readClaimUsers(cluster, this.#options, signal),
      isOpenShift(cluster, signal),
      checkStreamPermission(cluster, namespace, 'exec', signal),
      checkQueue(cluster, namespace, choices.queue, signal),
    ] as const;
    // So that the error does not depend on which reply comes first.
    await Promise.allSettled(checks);
    const [users, assignsUserIds] = await Promise.all(checks);
    let settings = firstSettings(claim, users, choices);
    for (let tries = 1; ; tries++) {
      const job = helperJob(settings, { namespace, claim, image, isReadOnly, assignsUserIds });
      try {
        const container = await this.#run(job, settings, signal);
        const user = job.spec?.template?.spec?.securityContext?.runAsUser;
        const like = settings.identityFrom ? `, like pod ${settings.identityFrom}` : '';
        if (user) this.#notify(`pvc/${claim} is used as user ${user}${like}`);
        return container;
      } catch (error) {
        if (!(error instanceof HelperRefused)) throw error;
        noteIgnored(`run job/${nameOf(job)}`, error);
        await this.close();
        const needsQueue = !settings.queue && /queue/i.test(error.message);
        const next = needsQueue
          ? { ...settings, queue: await chooseQueue(cluster, namespace, users.model, signal) }
          : settingsAfterRefusal(settings, error.message);
        if (tries === MAX_TRIES || isSame(next, settings)) throw cannotRun(claim, error);
        settings = next;
      }
    }
  }

  async #run(manifest: JobManifest, settings: HelperSettings, signal: AbortSignal): Promise<ContainerRef> {
    const { limits, sink } = this.#options;
    const created = await createOnce(this.#cluster, manifest, signal).catch((error: unknown) => {
      const { cause } = error as Error;
      const isPolicy = cause instanceof ApiError && [400, 403, 422].includes(cause.code) && !isRbacDenial(cause);
      throw isPolicy ? new HelperRefused(cause.message) : error;
    });
    if (created.kind === 'taken') {
      throw new UserError(`job/${nameOf(manifest)} exists already`, { nextStep: 'Try again.' });
    }
    this.#job = created.object;
    const job = trim('jobs', created.object);
    if (job.spec?.suspend && !queueNameOf(job)) throw new HelperRefused('Kueue holds every Job that names no queue');

    const refused = new AbortScope(signal);
    const onEvent: EventSink = (event) => {
      const refusal = refusalIn(event, settings);
      if (refusal) refused.abort(new HelperRefused(refusal));
      return refused.signal.aborted ? undefined : sink(event);
    };
    try {
      this.#tracker = await ContainerTracker.start(
        this.#cluster,
        jobAsTarget(job),
        {},
        { sink: onEvent, limits, signal },
      );
      return await this.#tracker.waitForRunning(refused.signal);
    } catch (error) {
      throw error instanceof NoRunningPod ? notStarted(error, this.#options.claim) : error;
    } finally {
      refused.release();
    }
  }

  #notify(message: string): void {
    void this.#options.sink({ type: 'notice', job: null, message });
  }
}

/** A full quota is waited for, unless a smaller pod might fit. */
function refusalIn(event: JobEvent, settings: HelperSettings): string | undefined {
  if (event.type !== 'report' || !REFUSALS.includes(event.report.reason)) return undefined;
  const { reason, message } = event.report;
  return reason === 'ResourceQuotaFull' && isSame(settingsAfterRefusal(settings, message), settings)
    ? undefined
    : message;
}

const isSame = (one: HelperSettings, other: HelperSettings): boolean => JSON.stringify(one) === JSON.stringify(other);

const cannotRun = (claim: string, { message }: Error): UserError =>
  new UserError(`no helper Job can run for pvc/${claim}: ${message}`, {
    nextStep:
      'Try --helper-image, --run-as-user or --queue; or run a Job that mounts the claim, and use job/NAME:PATH.',
  });

/** The Job is deleted, so a next step that names it would be of no use. */
const notStarted = ({ message, exitCode }: NoRunningPod, claim: string): NoRunningPod =>
  new NoRunningPod(`the helper for pvc/${claim} did not start: ${message}`, {
    nextStep: /image|has failed/i.test(message) ? 'Name an image that has sh and tar with --helper-image.' : undefined,
    exitCode,
  });
