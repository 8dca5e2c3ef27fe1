import { hasCode, isTransient, retryAfterMs } from '../../cluster/errors.ts';
import { IdleTimeoutError } from '../../cluster/pod-log.ts';
import { backoffMs } from '../../support/backoff.ts';
import { explain } from '../../support/errors.ts';
import type { LogOutput } from './log-output.ts';
import { isLogNotFound, KubeletError } from '../kubelet-error.ts';
import type { LogSource } from './log-source.ts';

/** An API server that has just started answers its first calls with 403. */
const FORBIDDEN_RETRY_MS = 2000;
const REPORT_AFTER_MS = 10_000;

type FailureStreak = { since: number; count: number; progress: number };

/** Backs off between failed reads of one log. While its container runs, it never gives up. */
export class ReadRetry {
  readonly #source: LogSource;
  readonly #output: Pick<LogOutput, 'access' | 'retrying'>;
  readonly #progress: () => number;
  #streak: FailureStreak | undefined;

  /** `progress` grows with every line or clean read, either of which ends a streak of failures. */
  constructor(source: LogSource, output: Pick<LogOutput, 'access' | 'retrying'>, progress: () => number) {
    this.#source = source;
    this.#output = output;
    this.#progress = progress;
  }

  /** Resolves to whether to try again. `wasFinal`: the read that failed was meant to be the last. */
  async wait(error: unknown, wasFinal: boolean, signal: AbortSignal): Promise<boolean> {
    const source = this.#source;
    const { clock, client } = source.cluster;
    const isForbidden = hasCode(error, 403) && !error.isTransient;
    const isOutage = isTransient(error) && client.contact.isFailing;
    const retriesAtOnce = !wasFinal && (source.isFinal || error instanceof IdleTimeoutError);
    const progress = this.#progress();
    if (retriesAtOnce || (!wasFinal && isOutage) || progress !== this.#streak?.progress) this.#streak = undefined;
    if (retriesAtOnce) return true;
    const streak = (this.#streak ??= { since: clock.now(), count: isOutage ? 3 : 0, progress });
    const failingMs = clock.now() - streak.since;
    const isDenied = isForbidden && failingMs >= FORBIDDEN_RETRY_MS;
    if (isDenied) this.#output.access(false);
    const isRemoved = source.isPodDeleted || !source.isInPodStatus;
    const { reconnectTimeoutMs } = source;
    if (wasFinal && failingMs >= retryBudgetMs(error, { isRemoved, isOutage, reconnectTimeoutMs })) return false;
    if (failingMs > REPORT_AFTER_MS && !isOutage && !isForbidden) this.#output.retrying(explain(error));
    const delayMs = Math.max(backoffMs(++streak.count, isDenied ? 300_000 : 2000), retryAfterMs(error));
    await (wasFinal ? clock.sleep(delayMs, signal) : source.becameFinal.wait(signal, delayMs));
    return true;
  }
}

/** `isRemoved`: the pod is being deleted, or later instances of the container have replaced this one. */
type ReadFailure = { isRemoved: boolean; isOutage: boolean; reconnectTimeoutMs: number };

/** How long to keep trying for the rest of a log whose container has ended. */
function retryBudgetMs(error: unknown, { isRemoved, isOutage, reconnectTimeoutMs }: ReadFailure): number {
  if (isLogNotFound(error)) {
    if (isRemoved) return 0;
    // A kubelet that has just restarted does not know its pods yet.
    return error instanceof KubeletError ? 3000 : 8000;
  }
  if (!isTransient(error)) return hasCode(error, 403) ? FORBIDDEN_RETRY_MS : 0;
  // If the API server answers other calls, it is the node that is unreachable, perhaps for good.
  return isOutage ? reconnectTimeoutMs : Math.min(60_000, reconnectTimeoutMs);
}
