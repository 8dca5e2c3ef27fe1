import type { Ending } from '../events/ending.ts';
import type { EndEvent, JobEvent } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { typedName } from '../state/names.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { printable } from '../support/text.ts';
import type { Console } from './console.ts';
import { endingText } from './ending-text.ts';
import { evictionFacts, factsOf, type Fact } from './facts.ts';
import { paintState } from './state-colors.ts';

/**
 * One change updates several objects, a moment apart. Waiting for all of them avoids printing the states in between.
 */
const BATCH_MS = 600;
/** Above this many Jobs, only notable facts are printed. */
const MAX_JOBS_IN_DETAIL = 5;
const STOPS_ALL_JOBS: Ending['reason'][] = ['Interrupted', 'ContactLost', 'FailFast'];

export type NarratorOptions = {
  jobCount: number;
  /** Messages name their Job even if there is only one, since more may turn up. */
  namesJobs?: boolean;
  /** Whether to print a line when a Job ends. */
  printEndings: boolean;
};

type Narration = {
  printedKeys: Set<string>;
  /** The latest report, until its facts are printed. */
  pendingReport: JobReport | undefined;
  /** The pods whose logs have started, by completion index. */
  pods: Map<number | null, string[]>;
  isNew: boolean;
};

/** Prints what happens to the Jobs on stderr, each fact once. */
export class Narrator {
  readonly #console: Console;
  readonly #options: NarratorOptions;
  readonly #narrations = new Map<string | null, Narration>();
  readonly #pending = new Set<Narration>();
  #cancelFlush: (() => void) | undefined;

  constructor(console: Console, options: NarratorOptions) {
    this.#console = console;
    this.#options = options;
  }

  handle(event: JobEvent): void {
    const console = this.#console;
    switch (event.type) {
      case 'created':
        return console.say(
          `${event.reattached ? 'reattached to' : 'created'} ${typedName(event.job)} in ${event.job.namespace}`,
        );
      case 'report':
        return this.#onReport(event.job, event.report);
      case 'logStart':
        return this.#printAttempt(event);
      case 'gap':
        return console.sayEvenIfQuiet(
          `${event.origin ? `${event.origin.pod}/${event.origin.container}: ` : this.#prefixOf(event.job)}${event.message}`,
          console.colors.yellow,
        );
      case 'notice': {
        const text = `${event.job ? this.#prefixOf(event.job) : ''}${event.message}`;
        return event.isWarning ? console.sayEvenIfQuiet(text, console.colors.yellow) : console.say(text);
      }
      case 'error':
        return console.error(event.message);
      case 'contact':
        return console.say(event.message, event.lost ? console.colors.yellow : undefined);
      case 'end':
        return this.#printEnd(event);
      default:
    }
  }

  flush(): void {
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    for (const narration of this.#pending)
      if (narration.pendingReport)
        this.#printFacts(narration, narration.pendingReport, factsOf(narration.pendingReport));
    this.#pending.clear();
  }

  #onReport(job: JobRef, report: JobReport): void {
    const narration = this.#narrationOf(job);
    // Skip evictions from before this command started. `status` shows those.
    if (narration.isNew)
      for (const { key } of evictionFacts(report).slice(0, report.attempts.length - 1)) narration.printedKeys.add(key);
    narration.isNew = false;
    this.#printFacts(narration, report, evictionFacts(report));
    narration.pendingReport = isEnd(report.state) ? undefined : report;
    this.#pending.add(narration);
    this.#flushSoon();
  }

  #printFacts(narration: Narration, { name }: JobReport, facts: readonly Fact[]): void {
    const { colors } = this.#console;
    for (const { key, text, isError, isNotable, implies } of facts) {
      if (narration.printedKeys.has(key) || (this.#options.jobCount > MAX_JOBS_IN_DETAIL && !isNotable)) continue;
      narration.printedKeys.add(key).add(implies ?? key);
      this.#console.say(`${this.#prefixOf({ name })}${text}`, isError ? colors.red : undefined);
    }
  }

  #printAttempt({ job, origin: { pod, index, container, restart }, attempt }: JobEvent & { type: 'logStart' }): void {
    this.flush();
    const say = (text: string): void => this.#console.say(`${this.#prefixOf(job)}${text}`);
    const { pods } = this.#narrationOf(job);
    const earlier = pods.get(index) ?? [];
    if (restart > 0) say(`attempt ${restart + 1} of container ${container} in pod ${pod}`);
    if (attempt === 0 || earlier.includes(pod)) return;
    pods.set(index, [...earlier, pod]);
    // `attempt` leaves out deleted pods whose logs are replayed from --log-dir.
    const number = Math.max(attempt, earlier.length + 1);
    if (number > 1) say(`attempt ${number}${index === null ? '' : ` of index ${index}`} begins in pod ${pod}`);
  }

  #printEnd({ job, ending }: EndEvent): void {
    const console = this.#console;
    const narration = this.#narrations.get(job.uid);
    if (narration) narration.pendingReport = undefined;
    this.#narrations.delete(job.uid);
    if (!this.#options.printEndings || ending.reason === 'Detached') return;
    const isOneOfMany = this.#options.jobCount > 1;
    if (ending.state === null && (ending.reason === 'Refused' || !isOneOfMany))
      return console.error(`${this.#prefixOf(job)}${endingText(ending)}`);
    // A reason that stops all Jobs at once is printed once, with the summary.
    if (isOneOfMany && (ending.state === null || STOPS_ALL_JOBS.includes(ending.reason))) return;
    if (ending.lastLines?.length) {
      console.say(
        `${this.#prefixOf(job)}the last lines of ${ending.report?.culprit?.pod}/${ending.report?.culprit?.container}:`,
      );
      console.sayLines(ending.lastLines.map((line) => `  ${printable(line)}`));
    }
    const text = `${this.#prefixOf(job)}${endingText(ending)}`;
    if (ending.exitCode === 0) console.say(text, paintState(console.colors, ending.state));
    else console.sayEvenIfQuiet(text, console.colors.red);
    if (ending.disposition === 'deleted') console.say(`deleted ${typedName(job)}`);
    if (ending.disposition === 'deletedUnstarted')
      console.say(`deleted ${typedName(job)}, which never started; --keep would have left it`);
  }

  #narrationOf({ uid }: JobRef): Narration {
    const narration = this.#narrations.get(uid) ?? {
      printedKeys: new Set(),
      pendingReport: undefined,
      pods: new Map(),
      isNew: true,
    };
    this.#narrations.set(uid, narration);
    return narration;
  }

  #prefixOf({ name }: { name: string }): string {
    return this.#options.jobCount > 1 || this.#options.namesJobs ? `${name}: ` : '';
  }

  #flushSoon(): void {
    this.#cancelFlush ??= this.#console.clock.setTimer(BATCH_MS, () => this.flush());
  }
}
