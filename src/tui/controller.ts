import type { JobEvent, LiveSource } from '../events/events.ts';
import { explain } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { pageDocument } from './pane/documents.ts';
import { type Size, Viewport } from './pane/viewport.ts';
import { logDocument } from './scrollback/log-document.ts';
import { savedLogs, writeNewLogFile } from './scrollback/save.ts';
import { Scrollback } from './scrollback/scrollback.ts';
import { handleInput } from './model/handle-key.ts';
import { reconcile } from './model/reconcile.ts';
import { type StatusMessage, Store } from './model/store.ts';
import type { ViewEffect, JobUi, Confirmation, ViewTitle, Ui, ViewContext } from './model/ui.ts';
import { refOf } from '../events/job-ref.ts';
import type { KeyInput } from './model/keys.ts';

export type ControllerOptions = {
  source: LiveSource;
  title: ViewTitle;
  /** Where logs are saved. */
  saveDir: string;
  deletedOnQuit?: () => number;
  terminal: { quit(deletesJobs: boolean): void; stop(): Promise<void>; repaint(): void };
};

/** What the components draw. */
export type ViewState = ViewContext & { ui: Ui };

/** Changes in the data come in bursts, and are drawn at most this often. */
const MIN_REDRAW_INTERVAL_MS = 100;

const ACTION_VERBS = {
  suspend: ['Suspending', 'Suspended'],
  resume: ['Resuming', 'Resumed'],
  delete: ['Deleting', 'Deleted'],
  runAgain: ['Copying', 'Created'],
} as const;

/** React's external store. It connects the event source to the pure model, reads the open Job's logs and runs effects. */
export class Controller {
  readonly #options: ControllerOptions;
  readonly #store = new Store();
  #ui: Ui;
  #logs = new Scrollback();
  #logReader: { uid: string; stop: AbortController } | undefined;
  #unsubscribe: (() => void) | undefined;
  readonly #listeners = new Set<() => void>();
  #state: ViewState | undefined;
  #size: Size = { width: 0, height: 0 };
  #ticker: NodeJS.Timeout | undefined;
  #redraw: NodeJS.Timeout | undefined;

  constructor(ui: Ui, options: ControllerOptions) {
    this.#ui = ui;
    this.#options = options;
  }

  start(): void {
    this.#unsubscribe = this.#options.source.subscribe((event) => this.#onEvent(event));
    this.#ticker = setInterval(() => this.#listeners.forEach((listener) => listener()), 1000);
  }

  stop(): void {
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    this.#logReader?.stop.abort();
    clearInterval(this.#ticker);
    clearTimeout(this.#redraw);
  }

  /** The listener is also called every second, for what depends on the time. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly getState = (): ViewState => {
    if (this.#state && this.#store.isOutdated(this.#state.now, this.now())) this.#state = undefined;
    return (this.#state ??= { ...this.#reconcile(), ui: this.#ui });
  };

  readonly now = (): number => this.#options.source.now();

  press(input: KeyInput): void {
    if (!this.#unsubscribe) return;
    const context = this.#reconcile();
    const { ui, effect } = handleInput(this.#ui, input, context);
    this.#ui = ui;
    if (effect) this.#runEffect(effect).catch((error: unknown) => this.#showMessage('error', explain(error)));
    this.#publish();
  }

  /** Takes the size that ink gave to the part of the window that scrolls. */
  resize({ width, height }: Size): void {
    if (width === this.#size.width && height === this.#size.height) return;
    this.#size = { width, height };
    this.#publish();
  }

  #publish(): void {
    clearTimeout(this.#redraw);
    this.#redraw = this.#state = undefined;
    for (const listener of this.#listeners) listener();
  }

  #onEvent(event: JobEvent): void {
    // A Job can be removed right after its last report, before any frame was drawn. Keep that report for the open Job.
    if (event.type === 'removed' && (this.#ui.pendingJob || event.job.uid === this.#logReader?.uid)) this.#reconcile();
    this.#store.apply(event, this.now());
    this.#redraw ??= setTimeout(() => this.#publish(), MIN_REDRAW_INTERVAL_MS);
  }

  #reconcile(): ViewContext {
    const { title, deletedOnQuit } = this.#options;
    const [store, size] = [this.#store, this.#size];
    const context = { store, logs: this.#logs, title, size, now: this.now(), deletedOnQuit: deletedOnQuit?.() };
    const { job, page } = (this.#ui = reconcile(this.#ui, context));
    this.#readLogsOf(job);
    const viewport = page
      ? new Viewport(pageDocument(page, context), page.pane, size)
      : job && new Viewport(logDocument(this.#logs, job), job.pane, size);
    return { ...context, logs: this.#logs, viewport };
  }

  #readLogsOf(job: JobUi | undefined): void {
    if (job?.report.uid === this.#logReader?.uid || !this.#unsubscribe) return;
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
        return this.#save(this.#ui.job);
      case 'fetch':
        return this.#fetch(effect);
      case 'quit':
      case 'quitAndDelete':
        return this.#options.terminal.quit(effect.type === 'quitAndDelete');
      default:
        return this.#options.terminal[effect.type]();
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

  async #save(job: JobUi | undefined): Promise<void> {
    if (!job) return this.#showMessage('info', 'Open a Job with Enter to save its logs');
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
    this.#publish();
  }

  #showMessage(tone: StatusMessage['tone'], text: string): void {
    this.#store.addMessage({ tone, text, time: this.now() });
    this.#publish();
  }
}
