import type { EventSink, JobEvent, LogOrigin } from '../events/events.ts';
import type { State } from '../state/report.ts';
import { countsText } from '../state/counts.ts';
import { withoutStamps } from '../support/log-lines.ts';
import type { Console } from './console.ts';
import { JsonEvents } from './json-events.ts';
import { logText, Prefixes, withRest } from './log-text.ts';
import { MissingAccess } from './missing-access.ts';
import { Narrator, type NarratorOptions } from './narrator.ts';

export type PrinterOptions = NarratorOptions & {
  json: boolean;
  /** The namespace of JSON events that belong to no Job. */
  namespace: string | null;
  /** How log lines are printed. Absent for a command that prints none. */
  logFormat?: { prefix: 'auto' | 'always' | 'never'; timestamps: boolean };
  /** Whether logs of several Jobs can interleave, so that `prefix: 'auto'` prefixes them. */
  hasConcurrentJobs?: boolean;
  /** Print each created Job's name on stdout. */
  printNames?: boolean;
};

/** Prints events without the live view: logs or JSON on stdout, progress messages on stderr. */
export class Printer {
  readonly #console: Console;
  readonly #options: PrinterOptions;
  readonly #narrator: Narrator;
  readonly #json: JsonEvents | undefined;
  readonly #prefixes: Prefixes;
  readonly #missingAccess: MissingAccess;
  readonly #prefixOf = new WeakMap<LogOrigin, Buffer>();
  readonly #states = new Map<string, { state: State }>();
  #lastOrigin: LogOrigin | undefined;

  constructor(console: Console, options: PrinterOptions) {
    this.#console = console;
    this.#options = options;
    this.#narrator = new Narrator(console, {
      jobCount: options.jobCount,
      namesJobs: options.namesJobs,
      printEndings: options.printEndings,
    });
    this.#missingAccess = new MissingAccess(
      console.clock,
      (message) => void this.sink({ type: 'notice', job: null, message }),
    );
    this.#json = options.json ? new JsonEvents(options.namespace, console.clock) : undefined;
    this.#prefixes = new Prefixes(console.outColors);
  }

  readonly sink: EventSink = (event) => {
    if (event.type === 'log') return this.#printLog(event);
    if (event.type === 'logEnd') return this.#console.flush();
    if (event.type === 'access') return this.#missingAccess.record(event.source, event.readable);
    if (event.type === 'end') this.#missingAccess.flush();
    if (this.#json) void this.#console.write(this.#json.linesOf(event));
    else if (event.type === 'created' && this.#options.printNames) this.#console.print([event.job.name]);
    this.#narrator.handle(event);
    if (this.#options.jobCount > 1 && this.#options.printEndings) this.#updateProgress(event);
  };

  close(): void {
    this.#console.showProgress();
    this.#missingAccess.flush();
    this.#narrator.flush();
  }

  #printLog(event: JobEvent & { type: 'log' }): Promise<void> | undefined {
    if (this.#console.hasDroppedOutput) return undefined;
    if (this.#json) return this.#console.write(this.#json.logLinesOf(event));
    const { origin, lines, concurrent } = event;
    const { logFormat, hasConcurrentJobs } = this.#options;
    const { prefix = 'auto', timestamps = false } = logFormat ?? {};
    const isPrefixed = prefix === 'auto' ? concurrent || hasConcurrentJobs : prefix === 'always';
    if (isPrefixed && !this.#prefixOf.has(origin)) this.#prefixOf.set(origin, this.#prefixes.of(origin));
    const continuesLine = lines.isContinuation && origin === this.#lastOrigin && this.#console.isMidLine;
    this.#lastOrigin = origin;
    // The previous log may have ended without a newline.
    if (this.#console.isMidLine && !continuesLine) void this.#console.write('\n');
    const text = continuesLine ? withoutStamps(lines) : logText(lines, this.#prefixOf.get(origin), timestamps);
    if (!lines.rest) return this.#console.write(text);
    return this.#console.write(withRest(text, lines.rest), { endsLine: lines.rest.hasNewline });
  }

  #updateProgress(event: JobEvent): void {
    if (event.type !== 'report' && event.type !== 'end') return;
    const state = event.type === 'end' ? (event.ending.state ?? 'failed') : event.report.state;
    const states = this.#states.set(`${event.job.namespace}/${event.job.name}`, { state });
    const jobCount = Math.max(this.#options.jobCount, states.size);
    const toSubmit = jobCount > states.size ? `, ${jobCount - states.size} to come` : '';
    this.#console.showProgress(() => `${jobCount} Jobs: ${countsText([...states.values()])}${toSubmit}`);
  }
}
