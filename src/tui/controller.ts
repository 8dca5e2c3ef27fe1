import type { JobEvent, LiveSource } from '../events/events.ts';
import { explain } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { frame } from './frames/frame.ts';
import { savedLogs, writeNewLogFile } from './scrollback/save.ts';
import { Scrollback } from './scrollback/scrollback.ts';
import { handleInput } from './model/handle-key.ts';
import { settle } from './model/settle.ts';
import { type Message, Store } from './model/store.ts';
import type { Effect, JobUi, Question, Title, Ui, World } from './model/ui.ts';
import { refOf } from '../events/job-ref.ts';
import type { Input } from './terminal/keys.ts';
import type { Row, Size } from './text/row.ts';

export type Surroundings = {
  source: LiveSource;
  title: Title;
  /** Where logs are saved. */
  folder: string;
  size(): Size;
  /** Something happened that may change the frame. */
  changed(): void;
  onTerminalEffect(type: 'quit' | 'stop' | 'repaint'): void;
};

const WORDS = {
  suspend: ['Suspending', 'Suspended'],
  resume: ['Resuming', 'Resumed'],
  delete: ['Deleting', 'Deleted'],
  runAgain: ['Copying', 'Created'],
} as const;

/** Joins the engine to the pure model: it keeps the state, reads the open Job's logs and carries out effects. */
export class Controller {
  readonly #around: Surroundings;
  readonly #store = new Store();
  #ui: Ui;
  #logs = new Scrollback();
  #reading: { uid: string; stop: AbortController } | undefined;
  #unsubscribe: (() => void) | undefined;

  constructor(ui: Ui, around: Surroundings) {
    this.#ui = ui;
    this.#around = around;
  }

  start(): void {
    this.#unsubscribe = this.#around.source.subscribe((event) => this.#take(event));
  }

  stop(): void {
    this.#unsubscribe?.();
    this.#reading?.stop.abort();
  }

  frame(): Row[] {
    const world = this.#settle();
    return frame(this.#ui, world);
  }

  press(input: Input): void {
    const world = this.#settle();
    const { ui, effect } = handleInput(this.#ui, input, world);
    this.#ui = ui;
    if (effect) this.#carryOut(effect).catch((error: unknown) => this.#say('error', explain(error)));
  }

  #take(event: JobEvent): void {
    // The last report of an open Job can be followed by its removal before any frame has seen it.
    if (event.type === 'removed' && (this.#ui.awaited || event.job.uid === this.#reading?.uid)) this.#settle();
    this.#store.take(event, this.#around.source.now());
    this.#around.changed();
  }

  #settle(): World {
    const { source, title } = this.#around;
    const world = { store: this.#store, logs: this.#logs, title, size: this.#around.size(), now: source.now() };
    this.#ui = settle(this.#ui, world);
    this.#readLogsOf(this.#ui.job);
    return { ...world, logs: this.#logs };
  }

  #readLogsOf(job: JobUi | undefined): void {
    if (job?.report.uid === this.#reading?.uid) return;
    this.#reading?.stop.abort();
    this.#reading = job && { uid: job.report.uid, stop: new AbortController() };
    const logs = (this.#logs = new Scrollback());
    if (!job || !this.#reading) return;
    const sink = (event: JobEvent): void => {
      logs.take(event);
      this.#take(event);
    };
    this.#around.source.readLogs(refOf(job.report), sink, this.#reading.stop.signal);
  }

  async #carryOut(effect: Effect): Promise<void> {
    switch (effect.type) {
      case 'say':
        return this.#say('info', effect.text);
      case 'act':
        return this.#act(effect.question);
      case 'save':
        return this.#save(effect.job);
      case 'fetch':
        return this.#fetch(effect);
      default:
        return this.#around.onTerminalEffect(effect.type);
    }
  }

  async #act({ action, job }: Question): Promise<void> {
    const [doing, done] = WORDS[action];
    this.#say('info', `${doing} job/${job.name}…`);
    const copy = await this.#around.source[action](job);
    const { list, job: open } = this.#ui;
    // The view goes to the copy only if the user has not moved on meanwhile.
    if (copy && (open?.report.uid ?? list.selected) === job.uid) {
      this.#ui = { ...this.#ui, awaited: { ...copy, open: open !== undefined } };
    }
    this.#say('info', `${done} job/${(copy ?? job).name}`);
  }

  async #save(job: JobUi): Promise<void> {
    const { bytes, lines } = savedLogs(this.#logs, job);
    if (lines === 0) return this.#say('info', 'There are no logs to save');
    const dropped = this.#logs.first > 0 ? '. Older ones had been dropped; kubectl kjob logs prints more.' : '';
    const path = await writeNewLogFile(this.#around.folder, job.pod ?? job.report.name, bytes);
    this.#say('info', `Saved ${counted(lines, 'line')} to ${path}${dropped}`);
  }

  async #fetch({ kind, report }: Extract<Effect, { type: 'fetch' }>): Promise<void> {
    const text = await this.#around.source[kind](refOf(report)).catch((error: unknown) => `Error: ${explain(error)}`);
    const { page } = this.#ui;
    if (page?.kind !== kind || page.report.uid !== report.uid) return;
    this.#ui = { ...this.#ui, page: { ...page, lines: text.trimEnd().split('\n') } };
    this.#around.changed();
  }

  #say(tone: Message['tone'], text: string): void {
    this.#store.say({ tone, text, time: this.#around.source.now() });
    this.#around.changed();
  }
}
