import { type JobRef, refOf } from '../events/job-ref.ts';
import { typedName } from '../state/names.ts';
import { explain } from '../support/errors.ts';
import { Semaphore } from '../support/semaphore.ts';
import { counted } from '../support/text.ts';
import type { StatusMessage, Store } from './model/store.ts';
import type { Confirmation, PortPrompt, Ui, ViewEffect, ViewState } from './model/ui.ts';
import { savedLogs, writeNewLogFile } from './scrollback/save.ts';
import type { LiveSource, PortRequest } from './source.ts';
import type { TerminalHandle } from './terminal/use-terminal.ts';

export type TerminalActions = TerminalHandle & { quit(deletesJobs: boolean): void; stop(): Promise<void> };

export type EffectsOptions = {
  source: LiveSource;
  store: Store;
  terminal: TerminalActions;
  /** Where logs are saved. */
  saveDir: string;
  /** Changes the `Ui`, if a change is given, and redraws. */
  update(change?: (ui: Ui) => Ui): void;
};

const MAX_CONCURRENT_ACTIONS = 8;
const ACTION_VERBS = {
  suspend: ['Suspending', 'Suspended'],
  resume: ['Resuming', 'Resumed'],
  delete: ['Deleting', 'Deleted'],
  runAgain: ['Copying', 'Created'],
} as const;

/** Does what keys ask for, and reports how it went in the footer. */
export class Effects {
  readonly #options: EffectsOptions;
  readonly #forwards = new Map<string, AbortController>();
  #isShellOpen = false;

  constructor(options: EffectsOptions) {
    this.#options = options;
  }

  run(effect: ViewEffect, state: ViewState): void {
    this.#run(effect, state).catch((error: unknown) => this.#show(explain(error), 'error'));
  }

  stop(): void {
    for (const forward of this.#forwards.values()) forward.abort();
  }

  async #run(effect: ViewEffect, state: ViewState): Promise<void> {
    const { terminal } = this.#options;
    switch (effect.type) {
      case 'message':
        return this.#show(effect.text);
      case 'act':
        return this.#act(effect.confirmation);
      case 'save':
        return this.#save(state);
      case 'fetch':
        return this.#fetch(effect);
      case 'shell':
        return this.#openShell(effect.job, effect.pod);
      case 'forward':
        return this.#forward(effect.prompt);
      case 'stopForwarding':
        return this.#forwards.get(effect.job.uid ?? '')?.abort();
      case 'quit':
      case 'quitAndDelete':
        return terminal.quit(effect.type === 'quitAndDelete');
      default:
        return terminal[effect.type]();
    }
  }

  /** One failure does not stop the others. */
  async #act({ action, jobs }: Confirmation): Promise<void> {
    const [inProgress, done] = ACTION_VERBS[action];
    const [only] = jobs.length === 1 ? jobs : [];
    this.#show(`${inProgress} ${only ? typedName(only) : counted(jobs.length, 'Job')}…`);
    if (only) {
      const copy = await this.#options.source[action](only);
      // Switch to the copy only if the user is still on the original.
      this.#options.update((ui) =>
        copy && (ui.job?.report.uid ?? ui.list.selected) === only.uid
          ? { ...ui, pendingJob: { ...copy, open: !!ui.job } }
          : ui,
      );
      return this.#show(`${done} ${typedName(copy ?? only)}`);
    }
    const limit = new Semaphore(MAX_CONCURRENT_ACTIONS);
    const failures: string[] = [];
    const actOn = (job: JobRef): Promise<unknown> =>
      this.#options.source[action](job).catch((error: unknown) =>
        failures.push(`${typedName(job)}: ${explain(error)}`),
      );
    await Promise.all(jobs.map((job) => limit.run(() => actOn(job))));
    if (failures.length === 0) return this.#show(`${done} ${counted(jobs.length, 'Job')}`);
    for (const failure of failures.slice(1, 50)) this.#show(failure, 'error');
    const others = failures.length > 1 ? ' m shows the other errors.' : '';
    this.#show(
      `${done.toLowerCase()} ${jobs.length - failures.length} of ${jobs.length} Jobs.${others} ${failures[0]}`,
      'error',
    );
  }

  async #save({ ui: { job }, logs }: ViewState): Promise<void> {
    if (!job) return this.#show('Open a Job with Enter to save its logs');
    const { bytes, lines } = savedLogs(logs, job);
    if (lines === 0) return this.#show('There are no logs to save');
    const dropped = logs.first > 0 ? '. Older ones had been dropped; kubectl kjob logs prints more.' : '';
    const path = await writeNewLogFile(this.#options.saveDir, job.pod ?? job.report.name, bytes);
    this.#show(`Saved ${counted(lines, 'line')} to ${path}${dropped}`);
  }

  async #fetch({ kind, report }: Extract<ViewEffect, { type: 'fetch' }>): Promise<void> {
    const text = await this.#options.source[kind](refOf(report)).catch((error: unknown) => `Error: ${explain(error)}`);
    const lines = text.trimEnd().split('\n');
    this.#options.update((ui) =>
      ui.page?.kind === kind && ui.page.report.uid === report.uid ? { ...ui, page: { ...ui.page, lines } } : ui,
    );
  }

  async #openShell(job: JobRef, pod: string): Promise<void> {
    // Keys still arrive until the terminal is lent.
    if (this.#isShellOpen) return;
    this.#isShellOpen = true;
    try {
      this.#show(`Opening a shell in pod ${pod}…`);
      await this.#options.terminal.lend(await this.#options.source.prepareShell(job, pod));
      this.#show(`Left the shell in pod ${pod}`);
    } finally {
      this.#isShellOpen = false;
    }
  }

  async #forward({ job, index, text }: PortPrompt): Promise<void> {
    const { source, store } = this.#options;
    const [uid, forward] = [job.uid ?? '', new AbortController()];
    this.#forwards.set(uid, forward);
    store.forwards.set(uid, '');
    const request: PortRequest = {
      ports: text.split(/[\s,]+/).filter(Boolean),
      index,
      onListening: (ports) => {
        store.forwards.set(uid, ports.map(({ url, remote }) => `${url} → ${remote}`).join(' · '));
        this.#show(`Forwarding ${store.forwards.get(uid)}. p stops it.`);
      },
      onWarning: (message) => this.#show(`${job.name}: ${message}`, 'warning'),
    };
    try {
      await source.forwardPorts(job, request, forward.signal);
    } catch (error) {
      if (!forward.signal.aborted) throw error;
    } finally {
      for (const map of [this.#forwards, store.forwards]) map.delete(uid);
    }
    this.#show(`Stopped forwarding to ${typedName(job)}${forward.signal.aborted ? '' : ', which has ended'}`);
  }

  #show(text: string, tone: StatusMessage['tone'] = 'info'): void {
    this.#options.store.addMessage({ tone, text, time: this.#options.source.now() });
    this.#options.update();
  }
}
