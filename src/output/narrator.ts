import type { EndEvent, JobEvent } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { printable } from '../support/text.ts';
import type { Console } from './console.ts';
import { endingText } from './ending-text.ts';
import { evictionFacts, factsOf, type Fact } from './facts.ts';
import { paintState } from './state-colors.ts';

/** Several objects tell of one change, a moment apart. Waiting for the rest spares the lines in between. */
const SETTLE_MS = 600;
/** Among more Jobs than this, only what is notable gets a line. */
const FEW_JOBS = 5;

export type NarratorOptions = {
  jobCount: number;
  /** Whether a Job's end gets a line. */
  printEndings: boolean;
};

type Story = { told: Set<string>; untold: JobReport | undefined; pods: Map<number | null, string[]>; isNew: boolean };

/** Tells on stderr what happens to the Jobs, each fact once. */
export class Narrator {
  readonly #console: Console;
  readonly #options: NarratorOptions;
  readonly #stories = new Map<string | null, Story>();
  readonly #untold = new Set<Story>();
  #timer: NodeJS.Timeout | undefined;

  constructor(console: Console, options: NarratorOptions) {
    this.#console = console;
    this.#options = options;
  }

  tell(event: JobEvent): void {
    const console = this.#console;
    switch (event.type) {
      case 'created':
        return console.say(
          `${event.reattached ? 'reattached to' : 'created'} job/${event.job.name} in ${event.job.namespace}`,
        );
      case 'report':
        return this.#noteReport(event.job, event.report);
      case 'logStart':
        return this.#markAttempt(event);
      case 'gap':
        return console.sayEvenIfQuiet(
          `${event.origin ? `${event.origin.pod}/${event.origin.container}: ` : this.#nameOf(event.job)}${event.message}`,
          console.colors.yellow,
        );
      case 'notice':
        return console.say(`${event.job ? this.#nameOf(event.job) : ''}${event.message}`);
      case 'error':
        return console.error(event.message);
      case 'contact':
        return console.say(event.message, event.lost ? console.colors.yellow : undefined);
      case 'end':
        return this.#tellEnd(event);
      default:
    }
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const story of this.#untold) if (story.untold) this.#tellFacts(story, story.untold, factsOf(story.untold));
    this.#untold.clear();
  }

  #noteReport(job: JobRef, report: JobReport): void {
    const story = this.#storyOf(job);
    // What happened before we came is for `status` to tell.
    if (story.isNew)
      for (const { key } of evictionFacts(report).slice(0, report.attempts.length - 1)) story.told.add(key);
    story.isNew = false;
    this.#tellFacts(story, report, evictionFacts(report));
    story.untold = isEnd(report.state) ? undefined : report;
    this.#untold.add(story);
    this.#flushSoon();
  }

  #tellFacts(story: Story, { name }: JobReport, facts: readonly Fact[]): void {
    const { colors } = this.#console;
    for (const { key, text, tone, isNotable, implies } of facts) {
      if (story.told.has(key) || (this.#options.jobCount > FEW_JOBS && !isNotable)) continue;
      story.told.add(key).add(implies ?? key);
      this.#console.say(`${this.#nameOf({ name })}${text}`, tone === 'stuck' ? colors.red : undefined);
    }
  }

  #markAttempt({ job, origin: { pod, index, container, restart }, attempt }: JobEvent & { type: 'logStart' }): void {
    this.flush();
    const say = (text: string): void => this.#console.say(`${this.#nameOf(job)}${text}`);
    const { pods } = this.#storyOf(job);
    const earlier = pods.get(index) ?? [];
    if (restart > 0) say(`attempt ${restart + 1} of container ${container} in pod ${pod}`);
    if (attempt === 0 || earlier.includes(pod)) return;
    pods.set(index, [...earlier, pod]);
    // Pods that only --log-dir still has are attempts too.
    const number = Math.max(attempt, earlier.length + 1);
    if (number > 1) say(`attempt ${number}${index === null ? '' : ` of index ${index}`} begins in pod ${pod}`);
  }

  #tellEnd({ job, ending }: EndEvent): void {
    const console = this.#console;
    const story = this.#stories.get(job.uid);
    if (story) story.untold = undefined;
    this.#stories.delete(job.uid);
    if (!this.#options.printEndings || ending.reason === 'Detached') return;
    const isOneOfMany = this.#options.jobCount > 1;
    if (ending.state === null && (ending.reason === 'Refused' || !isOneOfMany))
      return console.error(`${this.#nameOf(job)}${endingText(ending)}`);
    // What stops them all at once is told once, by the summary.
    if (isOneOfMany && (ending.state === null || ['Interrupted', 'ContactLost', 'FailFast'].includes(ending.reason)))
      return;
    if (ending.lastLines?.length) {
      console.say(
        `${this.#nameOf(job)}the last lines of ${ending.report?.culprit?.pod}/${ending.report?.culprit?.container}:`,
      );
      console.sayLines(ending.lastLines.map((line) => `  ${printable(line)}`));
    }
    const text = `${this.#nameOf(job)}${endingText(ending)}`;
    if (ending.exitCode === 0) console.say(text, paintState(console.colors, ending.state));
    else console.sayEvenIfQuiet(text, console.colors.red);
    if (ending.disposition === 'deleted') console.say(`deleted job/${job.name}`);
    if (ending.disposition === 'deletedUnstarted')
      console.say(`deleted job/${job.name}, which never started; --keep would have left it`);
  }

  #storyOf({ uid }: JobRef): Story {
    const story = this.#stories.get(uid) ?? { told: new Set(), untold: undefined, pods: new Map(), isNew: true };
    this.#stories.set(uid, story);
    return story;
  }

  #nameOf({ name }: { name: string }): string {
    return this.#options.jobCount > 1 ? `${name}: ` : '';
  }

  #flushSoon(): void {
    this.#timer ??= setTimeout(() => this.flush(), SETTLE_MS).unref();
  }
}
