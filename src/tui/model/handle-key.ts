import { isEnd, type JobReport } from '../../state/report.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { listHeight } from '../frames/list.ts';
import { podNames } from '../frames/pods.ts';
import type { KeyInput, Key } from '../terminal/keys.ts';
import { focusedViewport, withPane, withQuery } from './focus.ts';
import { SORT_ORDERS } from './listing.ts';
import { movement, paneAfterKey } from './pane-keys.ts';
import { NEW_PANE, type Pane } from './pane.ts';
import { afterTyping } from './typing.ts';
import { type JobAction, type JobUi, openedJob, queryOf, type KeyResult, type Ui, type ViewContext } from './ui.ts';
import { refOf } from '../../events/job-ref.ts';

const PANE_AT_TOP: Pane = { ...NEW_PANE, top: { line: 0, row: 0 }, wrap: true };

/**
 * `before` must be reconciled. Only an `act` effect changes the cluster, and only `y` at a confirmation returns one.
 * Under `run --rm`, Ctrl-C deletes the Jobs as it does without the view, and `q` asks.
 */
export function handleInput(before: Ui, input: KeyInput, context: ViewContext): KeyResult {
  if (input === 'ctrl-c') return { ui: before, effect: { type: context.deletedOnQuit ? 'quitAndDelete' : 'quit' } };
  if (input === 'ctrl-z') return { ui: before, effect: { type: 'stop' } };
  if (input === 'ctrl-l') return { ui: before, effect: { type: 'repaint' } };
  const ui = { ...before, hasInteracted: true, dismissed: context.store.messages.at(-1) };
  if (ui.typing) return { ui: afterTyping(ui, input, context) };
  if (typeof input !== 'string') return { ui: before };
  if (input === 'q' && !context.deletedOnQuit) return { ui, effect: { type: 'quit' } };
  if (input === 'q') return { ui: { ...ui, confirmation: undefined, isQuitting: true } };
  if (ui.isQuitting) {
    const type = input === 'd' ? 'quitAndDelete' : input === 'l' ? 'quit' : undefined;
    return { ui: { ...ui, isQuitting: false }, effect: type && { type } };
  }
  if (ui.confirmation) {
    const effect =
      input === 'y' || input === 'Y' ? ({ type: 'act', confirmation: ui.confirmation } as const) : undefined;
    return { ui: { ...ui, confirmation: undefined }, effect };
  }
  return handleGlobalKey(ui, input) ?? handleJobKey(ui, input, context) ?? handleFocusedKey(ui, input, context);
}

function handleGlobalKey(ui: Ui, key: Key): KeyResult | undefined {
  if (key === 'escape') return { ui: goBack(ui) };
  if (key === '/') return { ui: { ...withQuery(ui, ''), typing: true } };
  if (key !== '?' && key !== 'm') return undefined;
  const kind = key === '?' ? 'help' : 'messages';
  return { ui: { ...ui, page: ui.page?.kind === kind ? undefined : { kind, pane: PANE_AT_TOP } } };
}

function goBack(ui: Ui): Ui {
  if (queryOf(ui) !== '') return withQuery(ui, '');
  if (ui.page) return { ...ui, page: undefined };
  return { ...ui, job: undefined, pendingJob: undefined };
}

/** Keys that act on the open or selected Job. */
function handleJobKey(ui: Ui, key: Key, context: ViewContext): KeyResult | undefined {
  const report = currentReport(ui, context);
  if (!report) return undefined;
  const kind = key === 'd' ? 'describe' : key === 'y' ? 'yaml' : key === 'e' ? 'events' : undefined;
  if (kind && kind === ui.page?.kind) return { ui: { ...ui, page: undefined } };
  if (kind === 'events') return { ui: { ...ui, page: { kind, report, pane: { ...NEW_PANE, wrap: true } } } };
  if (kind) {
    const page = { kind, report, pane: PANE_AT_TOP, lines: undefined } as const;
    return { ui: { ...ui, page }, effect: { type: 'fetch', kind, report } };
  }
  const action = actionOf(key, report);
  if (!action) return undefined;
  const refuse = (reason: string): KeyResult => ({
    ui,
    effect: { type: 'message', text: `job/${report.name} ${reason}` },
  });
  if (!context.store.jobs.has(report.uid)) return refuse('is gone');
  if (action === 'suspend' && isEnd(report.state)) return refuse('has ended, so there is nothing to suspend');
  return { ui: { ...ui, confirmation: { action, job: refOf(report) } } };
}

function currentReport({ page, job, list, pendingJob }: Ui, { store }: ViewContext): JobReport | undefined {
  if (page) return 'report' in page ? page.report : undefined;
  return job?.report ?? (pendingJob?.open ? undefined : store.jobs.get(list.selected ?? ''));
}

function actionOf(key: Key, { state, exitCode, exitCodeSource }: JobReport): JobAction | undefined {
  // When Kueue deactivates a Workload, kjob reports the Job as failed, but it can still be resumed.
  const isDeactivated = state === 'failed' && exitCodeSource === 'kjob' && exitCode === EXIT.cannotStart;
  if (key === 'S') return state === 'suspended' || isDeactivated ? 'resume' : 'suspend';
  if (key === 'R') return 'runAgain';
  return key === 'ctrl-d' ? 'delete' : undefined;
}

function handleFocusedKey(ui: Ui, key: Key, context: ViewContext): KeyResult {
  const viewport = focusedViewport(ui, context);
  if (!viewport) return handleListKey(ui, key, context);
  const { pane } = viewport;
  if (key === '&') {
    const top = pane.onlyMatches || ui.page ? pane.top : undefined;
    return { ui: { ...withPane(ui, { ...pane, top, onlyMatches: !pane.onlyMatches }), typing: pane.query === '' } };
  }
  const next = paneAfterKey(viewport, key);
  if (next) return { ui: withPane(ui, next) };
  if (ui.page || !ui.job) return { ui };
  if (key === 'ctrl-s') return { ui, effect: { type: 'save', job: ui.job } };
  return { ui: { ...ui, job: jobAfterKey(ui.job, key, context) } };
}

function jobAfterKey(job: JobUi, key: Key, context: ViewContext): JobUi {
  if (key === 't') return { ...job, times: !job.times };
  if (key === 'z') return { ...job, zoomed: !job.zoomed };
  if (key !== 'tab' && key !== 'backtab') return job;
  const choices = [undefined, ...podNames(job.report, context.logs)];
  const pod = choices.at((choices.indexOf(job.pod) + (key === 'tab' ? 1 : -1)) % choices.length);
  return { ...job, pod, pane: { ...job.pane, top: undefined, match: undefined } };
}

function handleListKey(ui: Ui, key: Key, context: ViewContext): KeyResult {
  const { list } = ui;
  const report = currentReport(ui, context);
  if (key === 'o') {
    const order = SORT_ORDERS[(SORT_ORDERS.indexOf(list.order) + 1) % SORT_ORDERS.length] ?? list.order;
    return { ui: { ...ui, list: { ...list, order } } };
  }
  if (!report) return { ui };
  if (key === 'enter' || key === 'l') return { ui: { ...ui, job: openedJob(report), pendingJob: undefined } };
  if (key === 'ctrl-s') return { ui, effect: { type: 'message', text: 'Open a Job with Enter to save its logs' } };
  const rows = movement(key, listHeight(ui, context));
  if (rows === undefined) return { ui };
  const { entries } = context.store.listing(list.order, list.filter, context.now);
  const index = Math.max(0, Math.min(entries.length - 1, list.index + rows));
  return { ui: { ...ui, pendingJob: undefined, list: { ...list, index, selected: entries[index]?.report.uid } } };
}
