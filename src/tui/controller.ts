import type { JobEvent } from '../events/events.ts';
import { refOf } from '../events/job-ref.ts';
import type { JobReport } from '../state/report.ts';
import { Effects, type TerminalActions } from './effects.ts';
import { LastWordsLoader } from './loaders/last-words.ts';
import { QueueLoader } from './loaders/queues.ts';
import { UsageLoader } from './loaders/usage.ts';
import { handleInput } from './model/handle-key.ts';
import type { KeyInput } from './model/keys.ts';
import { afterCreation, reconcile } from './model/reconcile.ts';
import { Store } from './model/store.ts';
import { type JobUi, screenOf, type Ui, type ViewState, type ViewTitle } from './model/ui.ts';
import { pageDocument } from './pane/documents.ts';
import { type Size, Viewport } from './pane/viewport.ts';
import { logDocument } from './scrollback/log-document.ts';
import { Scrollback } from './scrollback/scrollback.ts';
import type { LiveSource } from './source.ts';

export type ControllerOptions = {
  source: LiveSource;
  title: ViewTitle;
  /** Where logs are saved. */
  saveDir: string;
  deletedOnQuit?: () => number;
  terminal: TerminalActions;
};

/** Changes in the data come in bursts, and are drawn at most this often. */
const MIN_REDRAW_INTERVAL_MS = 100;

/** React's external store. It connects the event source and the keys to the pure model, and loads what is on screen. */
export class Controller {
  readonly #options: ControllerOptions;
  readonly #store = new Store();
  readonly #effects: Effects;
  readonly #loaders: { lastWords: LastWordsLoader; usage: UsageLoader; queues: QueueLoader };
  readonly #listeners = new Set<() => void>();
  #ui: Ui;
  #size: Size = { width: 0, height: 0 };
  #state: ViewState | undefined;
  #logs = new Scrollback();
  #logReader: { uid: string; stop: AbortController } | undefined;
  #running: { unsubscribe(): void; ticker: NodeJS.Timeout } | undefined;
  #redraw: NodeJS.Timeout | undefined;

  constructor(ui: Ui, options: ControllerOptions) {
    const { source, terminal, saveDir } = options;
    const store = this.#store;
    this.#ui = ui;
    this.#options = options;
    this.#effects = new Effects({
      source,
      store,
      terminal,
      saveDir,
      update: (change) => this.#publish(change?.(this.#ui)),
    });
    const loading = { source, store, onChange: () => this.#publishSoon() };
    this.#loaders = {
      lastWords: new LastWordsLoader(loading),
      usage: new UsageLoader(loading),
      queues: new QueueLoader(loading),
    };
  }

  start(): void {
    const unsubscribe = this.#options.source.subscribe((event) => this.#onEvent(event));
    this.#running = { unsubscribe, ticker: setInterval(() => this.#tick(), 1000) };
  }

  stop(): void {
    this.#running?.unsubscribe();
    clearInterval(this.#running?.ticker);
    clearTimeout(this.#redraw);
    this.#running = undefined;
    this.#logReader?.stop.abort();
    this.#loaders.usage.stop();
    this.#effects.stop();
  }

  /** The listener is also called every second, for what depends on the time. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly getState = (): ViewState => (this.#state ??= this.#reconcile());

  readonly now = (): number => this.#options.source.now();

  press(input: KeyInput): void {
    if (!this.#running) return;
    const state = this.#reconcile();
    const { ui, effect } = handleInput(state.ui, input, state);
    this.#publish(ui);
    if (effect) this.#effects.run(effect, state);
  }

  /** Takes the size that ink gave to the part of the window that scrolls. */
  resize({ width, height }: Size): void {
    if (width === this.#size.width && height === this.#size.height) return;
    this.#size = { width, height };
    this.#publish();
  }

  #tick(): void {
    const store = this.#store;
    if (this.#state && store.messageAt(this.#state.now) !== store.messageAt(this.now())) this.#state = undefined;
    this.#loadQueues();
    for (const listener of this.#listeners) listener();
  }

  #publish(ui = this.#ui): void {
    this.#ui = ui;
    clearTimeout(this.#redraw);
    this.#redraw = this.#state = undefined;
    if (this.#running) for (const listener of this.#listeners) listener();
  }

  #publishSoon(): void {
    this.#redraw ??= setTimeout(() => this.#publish(), MIN_REDRAW_INTERVAL_MS);
  }

  #onEvent(event: JobEvent): void {
    // A Job can be removed right after its last report, before any frame was drawn. Keep that report for the open Job.
    if (event.type === 'removed' && (this.#ui.pendingJob || event.job.uid === this.#logReader?.uid)) this.#reconcile();
    if (event.type === 'created') this.#ui = afterCreation(this.#ui, event.job);
    this.#store.apply(event, this.now());
    this.#publishSoon();
  }

  #reconcile(): ViewState {
    const { title, deletedOnQuit } = this.#options;
    const [store, size] = [this.#store, this.#size];
    const context = { store, logs: this.#logs, title, size, now: this.now(), deletedOnQuit: deletedOnQuit?.() };
    const ui = (this.#ui = reconcile(this.#ui, context));
    if (this.#running) this.#load();
    const viewport = ui.page
      ? new Viewport(pageDocument(ui.page, context), ui.page.pane, size)
      : ui.job && new Viewport(logDocument(this.#logs, ui.job), ui.job.pane, size);
    return { ...context, logs: this.#logs, viewport, ui };
  }

  #load(): void {
    const { job } = this.#ui;
    const rows = this.#visibleRows();
    this.#readLogsOf(job);
    this.#loaders.lastWords.load(rows);
    this.#loaders.usage.load(job ? [job.report] : rows, job !== undefined);
    this.#loadQueues();
  }

  #loadQueues(): void {
    this.#loaders.queues.load(this.#ui.page?.kind === 'queues' ? 'page' : this.#showsList ? 'header' : undefined);
  }

  get #showsList(): boolean {
    return screenOf(this.#ui) === 'list' && !this.#ui.pendingJob?.open;
  }

  #visibleRows(): JobReport[] {
    const { list } = this.#ui;
    const entries = this.#showsList ? this.#store.listing(list).entries : [];
    return entries.slice(list.top, list.top + this.#size.height).map(({ report }) => report);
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
}
