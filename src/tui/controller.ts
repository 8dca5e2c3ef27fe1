import type { JobEvent, LiveSource } from '../events/events.ts';
import { explain } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { frame } from './frames/frame.ts';
import { savedLogs, writeNewLogFile } from './scrollback/save.ts';
import { Scrollback } from './scrollback/scrollback.ts';
import { handleInput } from './model/handle-key.ts';
import { reconcile } from './model/reconcile.ts';
import { type StatusMessage, Store } from './model/store.ts';
import type { ViewEffect, JobUi, Confirmation, ViewTitle, Ui, ViewContext } from './model/ui.ts';
import { refOf } from '../events/job-ref.ts';
import type { KeyInput } from './terminal/keys.ts';
import type { ScreenRow, Size } from './text/row.ts';

export type ControllerOptions = {
  source: LiveSource;
  title: ViewTitle;
  /** Where logs are saved. */
  saveDir: string;
  deletedOnQuit?: () => number;
  size(): Size;
  /** Called when the next frame may differ from the last. */
  onChange(): void;
  onTerminalEffect(type: 'quit' | 'quitAndDelete' | 'stop' | 'repaint'): void;
};

const ACTION_VERBS = {
  suspend: ['Suspending', 'Suspended'],
  resume: ['Resuming', 'Resumed'],
  delete: ['Deleting', 'Deleted'],
  runAgain: ['Copying', 'Created'],
} as const;

/** Connects the event source to the pure model: it holds the state, reads the open Job's logs and runs effects. */
export class Controller {
  readonly #options: ControllerOptions;
  readonly #store = new Store();
  #ui: Ui;
  #logs = new Scrollback();
  #logReader: { uid: string; stop: AbortController } | undefined;
  #unsubscribe: (() => void) | undefined;

  constructor(ui: Ui, options: ControllerOptions) {
    this.#ui = ui;
    this.#options = options;
  }

  start(): void {
    this.#unsubscribe = this.#options.source.subscribe((event) => this.#onEvent(event));
  }

  stop(): void {
    this.#unsubscribe?.();
    this.#logReader?.stop.abort();
  }

  frame(): ScreenRow[] {
    const context = this.#reconcile();
    return frame(this.#ui, context);
  }

  press(input: KeyInput): void {
    const context = this.#reconcile();
    const { ui, effect } = handleInput(this.#ui, input, context);
    this.#ui = ui;
    if (effect) this.#runEffect(effect).catch((error: unknown) => this.#showMessage('error', explain(error)));
  }

  #onEvent(event: JobEvent): void {
    // A Job can be removed right after its last report, before any frame was drawn. Keep that report for the open Job.
    if (event.type === 'removed' && (this.#ui.pendingJob || event.job.uid === this.#logReader?.uid)) this.#reconcile();
    this.#store.apply(event, this.#options.source.now());
    this.#options.onChange();
  }

  #reconcile(): ViewContext {
    const { source, title } = this.#options;
    const [size, deletedOnQuit] = [this.#options.size(), this.#options.deletedOnQuit?.()];
    const context = { store: this.#store, logs: this.#logs, title, size, now: source.now(), deletedOnQuit };
    this.#ui = reconcile(this.#ui, context);
    this.#readLogsOf(this.#ui.job);
    return { ...context, logs: this.#logs };
  }

  #readLogsOf(job: JobUi | undefined): void {
    if (job?.report.uid === this.#logReader?.uid) return;
    this.#logReader?.stop.abort();
    this.#logReader = job && { uid: job.report.uid, stop: new AbortController() };
    const logs = (this.#logs = new Scrollback());
    if (!job || !this.#logReader) return;
    const sink = (event: JobEvent): void => {
      logs.apply(event);
      this.#onEvent(event);
    };
    this.#options.source.readLogs(refOf(job.report), sink, this.#logReader.stop.signal);
  }

  async #runEffect(effect: ViewEffect): Promise<void> {
    switch (effect.type) {
      case 'message':
        return this.#showMessage('info', effect.text);
      case 'act':
        return this.#runAction(effect.confirmation);
      case 'save':
        return this.#save(effect.job);
      case 'fetch':
        return this.#fetch(effect);
      default:
        return this.#options.onTerminalEffect(effect.type);
    }
  }

  async #runAction({ action, job }: Confirmation): Promise<void> {
    const [inProgress, done] = ACTION_VERBS[action];
    this.#showMessage('info', `${inProgress} job/${job.name}…`);
    const copy = await this.#options.source[action](job);
    const { list, job: open } = this.#ui;
    // Switch to the copy only if the user is still on the original.
    if (copy && (open?.report.uid ?? list.selected) === job.uid) {
      this.#ui = { ...this.#ui, pendingJob: { ...copy, open: open !== undefined } };
    }
    this.#showMessage('info', `${done} job/${(copy ?? job).name}`);
  }

  async #save(job: JobUi): Promise<void> {
    const { bytes, lines } = savedLogs(this.#logs, job);
    if (lines === 0) return this.#showMessage('info', 'There are no logs to save');
    const dropped = this.#logs.first > 0 ? '. Older ones had been dropped; kubectl kjob logs prints more.' : '';
    const path = await writeNewLogFile(this.#options.saveDir, job.pod ?? job.report.name, bytes);
    this.#showMessage('info', `Saved ${counted(lines, 'line')} to ${path}${dropped}`);
  }

  async #fetch({ kind, report }: Extract<ViewEffect, { type: 'fetch' }>): Promise<void> {
    const text = await this.#options.source[kind](refOf(report)).catch((error: unknown) => `Error: ${explain(error)}`);
    const { page } = this.#ui;
    if (page?.kind !== kind || page.report.uid !== report.uid) return;
    this.#ui = { ...this.#ui, page: { ...page, lines: text.trimEnd().split('\n') } };
    this.#options.onChange();
  }

  #showMessage(tone: StatusMessage['tone'], text: string): void {
    this.#store.addMessage({ tone, text, time: this.#options.source.now() });
    this.#options.onChange();
  }
}
