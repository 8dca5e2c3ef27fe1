import type { Cluster } from '../cluster/cluster.ts';
import { hasCode } from '../cluster/errors.ts';
import type { Job } from '../objects/kubernetes.ts';
import type { JobReport } from '../state/report.ts';
import type { UsageSample } from '../state/usage.ts';
import { AbortScope } from '../support/abort.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import { Notifier } from '../support/notifier.ts';
import { isMeasurable, readPodMetrics, sampleOf } from './metrics.ts';

/** metrics-server measures every 15 s at best. With the watches' renewals, this stays under 4 requests a minute. */
export const SAMPLE_INTERVAL_MS = 25_000;
const MAX_PAUSE_MS = 600_000;
const TIMEOUT_MS = 10_000;

/** A `TrackedJob` is one. */
export type SampledJob = { readonly job: Job; readonly report: JobReport };

type Subscription = { sampled: SampledJob; onSample: (sample: UsageSample) => void };

/**
 * Polls the metrics API, which has no watch, with one request for all subscribed Jobs that have a running pod. The API
 * is an add-on, so where it is absent, forbidden or down from the start, the first request is also the last.
 */
export class UsageSampler {
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal;
  readonly #subscriptions = new Set<Subscription>();
  readonly #wake: Notifier;
  #state: 'idle' | 'polling' | 'stopped' = 'idle';
  #hasAnswered = false;
  #isSampleDue = false;
  #pauseMs = SAMPLE_INTERVAL_MS;

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#signal = signal;
    this.#wake = new Notifier(cluster.clock);
  }

  /** `immediately` is for a person who has just asked to see the Job. Returns a function that unsubscribes. */
  subscribe(sampled: SampledJob, onSample: Subscription['onSample'], { immediately = false } = {}): () => void {
    const subscription = { sampled, onSample };
    this.#subscriptions.add(subscription);
    if (immediately && this.#pauseMs === SAMPLE_INTERVAL_MS && isRunning(sampled)) {
      this.#isSampleDue = true;
      this.#wake.notify();
    }
    if (this.#state === 'idle') this.#poll().catch(ignoreError('sample usage', this.#signal));
    return () => void this.#subscriptions.delete(subscription);
  }

  async #poll(): Promise<void> {
    this.#state = 'polling';
    while (this.#subscriptions.size > 0) {
      await this.#wake.wait(this.#signal, this.#isSampleDue ? 0 : this.#pauseMs);
      this.#isSampleDue = false;
      if (await this.#sample()) continue;
      this.#state = 'stopped';
      return;
    }
    this.#state = 'idle';
  }

  /** Resolves to whether another request is worth making. */
  async #sample(): Promise<boolean> {
    const cluster = this.#cluster;
    const { contact } = cluster.client;
    const running = new Set([...this.#subscriptions].map(({ sampled }) => sampled).filter(isRunning));
    if (running.size === 0 || contact.isFailing) return true;
    const scope = new AbortScope(this.#signal);
    const cancelTimeout = cluster.clock.setTimer(TIMEOUT_MS, () => scope.abort(new Error('no answer in time')));
    try {
      const jobs = [...running].map(({ job }) => job);
      const metrics = await readPodMetrics(cluster, jobs, scope.signal);
      this.#hasAnswered = true;
      this.#pauseMs = SAMPLE_INTERVAL_MS;
      for (const { sampled, onSample } of this.#subscriptions) {
        const sample = sampleOf(sampled.report, metrics, cluster.now());
        if (sample) onSample(sample);
      }
      return true;
    } catch (error) {
      this.#signal.throwIfAborted();
      noteIgnored('list pod metrics', error);
      this.#pauseMs = Math.min(2 * this.#pauseMs, MAX_PAUSE_MS);
      if (hasCode(error, 403, 404) && !error.isTransient) return false;
      // An outage of the whole server says nothing about the metrics API.
      return this.#hasAnswered || contact.failedWithin(TIMEOUT_MS);
    } finally {
      cancelTimeout();
      scope.close();
    }
  }
}

const isRunning = ({ report }: SampledJob): boolean => report.pods.some(isMeasurable);
