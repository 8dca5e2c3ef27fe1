import { isEnd, type JobReport } from '../../state/report.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { listHeight } from '../frames/list.ts';
import { podNames } from '../frames/pods.ts';
import type { Input, Key } from '../terminal/keys.ts';
import { focusedViewport, withPane, withQuery } from './focus.ts';
import { ORDERS } from './listing.ts';
import { movement, paneAfterKey } from './pane-keys.ts';
import { NEW_PANE, type Pane } from './pane.ts';
import { afterTyping } from './typing.ts';
import { type Action, type JobUi, openedJob, queryOf, type Step, type Ui, type World } from './ui.ts';
import { refOf } from '../../events/job-ref.ts';

const FROM_THE_TOP: Pane = { ...NEW_PANE, top: { line: 0, row: 0 }, wrap: true };

/** `before` is settled. The cluster changes only by an `act` effect, which only `y` to a question gives. */
export function handleInput(before: Ui, input: Input, world: World): Step {
  if (input === 'ctrl-c') return { ui: before, effect: { type: 'quit' } };
  if (input === 'ctrl-z') return { ui: before, effect: { type: 'stop' } };
  if (input === 'ctrl-l') return { ui: before, effect: { type: 'repaint' } };
  const ui = { ...before, touched: true, dismissed: world.store.messages.at(-1) };
  if (ui.typing) return { ui: afterTyping(ui, input, world) };
  if (typeof input !== 'string') return { ui: before };
  if (input === 'q') return { ui, effect: { type: 'quit' } };
  if (ui.question) {
    const effect = input === 'y' || input === 'Y' ? ({ type: 'act', question: ui.question } as const) : undefined;
    return { ui: { ...ui, question: undefined }, effect };
  }
  return anywhereKey(ui, input) ?? subjectKey(ui, input, world) ?? focusKey(ui, input, world);
}

function anywhereKey(ui: Ui, key: Key): Step | undefined {
  if (key === 'escape') return { ui: back(ui) };
  if (key === '/') return { ui: { ...withQuery(ui, ''), typing: true } };
  if (key !== '?' && key !== 'm') return undefined;
  const kind = key === '?' ? 'help' : 'messages';
  return { ui: { ...ui, page: ui.page?.kind === kind ? undefined : { kind, pane: FROM_THE_TOP } } };
}

function back(ui: Ui): Ui {
  if (queryOf(ui) !== '') return withQuery(ui, '');
  if (ui.page) return { ...ui, page: undefined };
  return { ...ui, job: undefined, awaited: undefined };
}

/** Keys about the open or selected Job. */
function subjectKey(ui: Ui, key: Key, world: World): Step | undefined {
  const report = subjectOf(ui, world);
  if (!report) return undefined;
  const kind = key === 'd' ? 'describe' : key === 'y' ? 'yaml' : key === 'e' ? 'events' : undefined;
  if (kind && kind === ui.page?.kind) return { ui: { ...ui, page: undefined } };
  if (kind === 'events') return { ui: { ...ui, page: { kind, report, pane: { ...NEW_PANE, wrap: true } } } };
  if (kind) {
    const page = { kind, report, pane: FROM_THE_TOP, lines: undefined } as const;
    return { ui: { ...ui, page }, effect: { type: 'fetch', kind, report } };
  }
  const action = actionOf(key, report);
  if (!action) return undefined;
  const refuse = (why: string): Step => ({ ui, effect: { type: 'say', text: `job/${report.name} ${why}` } });
  if (!world.store.jobs.has(report.uid)) return refuse('is gone');
  if (action === 'suspend' && isEnd(report.state)) return refuse('has ended, so there is nothing to suspend');
  return { ui: { ...ui, question: { action, job: refOf(report) } } };
}

function subjectOf({ page, job, list, awaited }: Ui, { store }: World): JobReport | undefined {
  if (page) return 'report' in page ? page.report : undefined;
  return job?.report ?? (awaited?.open ? undefined : store.jobs.get(list.selected ?? ''));
}

function actionOf(key: Key, { state, exitCode, exitCodeSource }: JobReport): Action | undefined {
  // A Job that Kueue gave up on counts as failed, and is only suspended.
  const isGivenUp = state === 'failed' && exitCodeSource === 'kjob' && exitCode === EXIT.cannotStart;
  if (key === 'S') return state === 'suspended' || isGivenUp ? 'resume' : 'suspend';
  if (key === 'R') return 'runAgain';
  return key === 'ctrl-d' ? 'delete' : undefined;
}

function focusKey(ui: Ui, key: Key, world: World): Step {
  const viewport = focusedViewport(ui, world);
  if (!viewport) return listKey(ui, key, world);
  const { pane } = viewport;
  if (key === '&') {
    const top = pane.onlyMatches || ui.page ? pane.top : undefined;
    return { ui: { ...withPane(ui, { ...pane, top, onlyMatches: !pane.onlyMatches }), typing: pane.query === '' } };
  }
  const next = paneAfterKey(viewport, key);
  if (next) return { ui: withPane(ui, next) };
  if (ui.page || !ui.job) return { ui };
  if (key === 'ctrl-s') return { ui, effect: { type: 'save', job: ui.job } };
  return { ui: { ...ui, job: jobAfterKey(ui.job, key, world) } };
}

function jobAfterKey(job: JobUi, key: Key, world: World): JobUi {
  if (key === 't') return { ...job, times: !job.times };
  if (key === 'z') return { ...job, zoomed: !job.zoomed };
  if (key !== 'tab' && key !== 'backtab') return job;
  const choices = [undefined, ...podNames(job.report, world.logs)];
  const pod = choices.at((choices.indexOf(job.pod) + (key === 'tab' ? 1 : -1)) % choices.length);
  return { ...job, pod, pane: { ...job.pane, top: undefined, match: undefined } };
}

function listKey(ui: Ui, key: Key, world: World): Step {
  const { list } = ui;
  const report = subjectOf(ui, world);
  if (key === 'o') {
    const order = ORDERS[(ORDERS.indexOf(list.order) + 1) % ORDERS.length] ?? list.order;
    return { ui: { ...ui, list: { ...list, order } } };
  }
  if (!report) return { ui };
  if (key === 'enter' || key === 'l') return { ui: { ...ui, job: openedJob(report), awaited: undefined } };
  if (key === 'ctrl-s') return { ui, effect: { type: 'say', text: 'Open a Job with Enter to save its logs' } };
  const rows = movement(key, listHeight(ui, world));
  if (rows === undefined) return { ui };
  const { entries } = world.store.listing(list.order, list.filter, world.now);
  const index = Math.max(0, Math.min(entries.length - 1, list.index + rows));
  return { ui: { ...ui, awaited: undefined, list: { ...list, index, selected: entries[index]?.report.uid } } };
}
