import type { EventSink, LogOrigin } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { explain } from '../support/errors.ts';
import type { LogLines } from '../support/log-lines.ts';
import type { RepeatedLines } from './repeated-lines.ts';
import type { LogHeading } from './selection.ts';

/** What was requested and not delivered, for a reason that a second try could cure. Lines lost for good do not count. */
export type UndeliveredLogs = 'logs' | 'log-dir';

/** Turns what happens to one Job's logs into events, and remembers what was not delivered. */
export class LogListener {
  readonly #job: JobRef;
  readonly #sink: EventSink;
  readonly #headingOf: (origin: LogOrigin) => LogHeading;
  readonly #repeats: RepeatedLines | undefined;
  readonly #concurrent = new WeakSet<LogOrigin>();
  readonly #undelivered = new Set<UndeliveredLogs>();

  constructor(job: JobRef, sink: EventSink, headingOf: (origin: LogOrigin) => LogHeading, repeats?: RepeatedLines) {
    this.#repeats = repeats;
    this.#job = job;
    this.#sink = sink;
    this.#headingOf = headingOf;
  }

  /** Each entry has been reported, in a way that `--quiet` does not hide. */
  get undelivered(): UndeliveredLogs[] {
    return [...this.#undelivered];
  }

  start(origin: LogOrigin): void {
    const { concurrent, attempt } = this.#headingOf(origin);
    if (concurrent) this.#concurrent.add(origin);
    void this.#sink({ type: 'logStart', job: this.#job, origin, concurrent, attempt });
  }

  lines(origin: LogOrigin, read: LogLines): void | Promise<void> {
    const lines = this.#repeats ? this.#repeats.filter(origin, read) : read;
    if (!lines) return;
    return this.#sink({ type: 'log', job: this.#job, origin, lines, concurrent: this.#concurrent.has(origin) });
  }

  /** Resolves once the reader has taken the lines. */
  async end(): Promise<void> {
    await this.#sink({ type: 'logEnd', job: this.#job });
  }

  preview(origin: LogOrigin, text: Buffer): void {
    void this.#sink({ type: 'logPreview', job: this.#job, origin, text });
  }

  /** `isTransient`: the cluster may still have the lines. */
  gap(origin: LogOrigin | null, message: string, isTransient = false): void {
    if (isTransient) this.#undelivered.add('logs');
    void this.#sink({ type: 'gap', job: this.#job, origin, message, isTransient });
  }

  notice(message: string): void {
    void this.#sink({ type: 'notice', job: this.#job, message });
  }

  /** Reports the first error in reading or writing `--log-dir`. A full disk would give one for every container. */
  diskError(logDir: string, error: unknown): void {
    if (this.#undelivered.has('log-dir')) return;
    this.#undelivered.add('log-dir');
    const message = `cannot use --log-dir ${logDir}: ${explain(error)}`;
    void this.#sink({ type: 'notice', job: this.#job, message, isWarning: true });
  }

  access(readable: boolean): void {
    void this.#sink({ type: 'access', source: 'logs', readable });
  }
}
