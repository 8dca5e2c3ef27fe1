import { scrolled } from '../pane/moves.ts';
import type { Pane, Viewport } from '../pane/viewport.ts';
import type { Key } from './keys.ts';
import { moveSelection } from './list-keys.ts';
import { podNames } from './pods.ts';
import { type KeyHandler, queryOf, type Ui } from './ui.ts';

const UPWARDS: Key[] = ['up', 'k', 'pageup', 'ctrl-b', 'home', 'g'];

/** Scrolls the page or the logs, or else moves the list's selection. */
export const move: KeyHandler = (ui, context, key) => {
  const { viewport, size } = context;
  const page = Math.max(1, size.height - 1);
  const distance = /^(up|down|k|j)$/.test(key) ? 1 : /^(home|end|g|G)$/.test(key) ? Infinity : page;
  const rows = UPWARDS.includes(key) ? -distance : distance;
  return viewport ? { ui: withPane(ui, scrolled(viewport, rows)) } : moveSelection(ui, context, rows);
};

export const goBack: KeyHandler = (ui) => {
  const { page, job, pendingJob, list } = ui;
  if (queryOf(ui) !== '') return { ui: withQuery(ui, '') };
  if (page) return { ui: { ...ui, page: undefined } };
  if (job || pendingJob?.open) return { ui: { ...ui, job: undefined, pendingJob: undefined } };
  return { ui: { ...ui, list: list.marked.size > 0 ? { ...list, marked: new Set() } : (list.outer ?? list) } };
};

/** Under `run --rm`, Ctrl-C deletes the Jobs as it does without the view, and `q` asks. */
export const quit: KeyHandler = (ui, { deletedOnQuit }, key) => {
  if (deletedOnQuit && key === 'q') return { ui: { ...ui, confirmation: undefined, isQuitting: true } };
  return { ui, effect: { type: deletedOnQuit ? 'quitAndDelete' : 'quit' } };
};

export const startSearch: KeyHandler = (ui) => ({ ui: { ...withQuery(ui, ''), typing: true } });

export const toggleOnlyMatches: KeyHandler = (ui, { viewport }) => {
  if (!viewport) return { ui };
  const { pane } = viewport;
  const top = pane.onlyMatches || ui.page ? pane.top : undefined;
  return { ui: { ...withPane(ui, { ...pane, top, onlyMatches: !pane.onlyMatches }), typing: pane.query === '' } };
};

export const nextPod: KeyHandler = (ui, { logs }, key) => {
  const { job } = ui;
  if (!job) return { ui };
  const choices = [undefined, ...podNames(job.report, logs)];
  const pod = choices.at((choices.indexOf(job.pod) + (key === 'tab' ? 1 : -1)) % choices.length);
  return { ui: { ...ui, job: { ...job, pod, pane: { ...job.pane, top: undefined, match: undefined } } } };
};

export function inPane(change: (viewport: Viewport, key: Key) => Pane): KeyHandler {
  return (ui, { viewport }, key) => ({ ui: viewport ? withPane(ui, change(viewport, key)) : ui });
}

export function toggleInJob(name: 'times' | 'zoomed'): KeyHandler {
  return (ui) => ({ ui: { ...ui, job: ui.job && { ...ui.job, [name]: !ui.job[name] } } });
}

export function withPane(ui: Ui, pane: Pane): Ui {
  if (ui.page) return { ...ui, page: { ...ui.page, pane } };
  return ui.job ? { ...ui, job: { ...ui.job, pane } } : ui;
}

/** Sets the focused pane's search, or the list's filter. Clearing the search also turns `onlyMatches` off. */
export function withQuery(ui: Ui, query: string): Ui {
  const pane = (ui.page ?? ui.job)?.pane;
  if (!pane) return { ...ui, list: { ...ui.list, filter: query, index: 0 } };
  const onlyMatches = pane.onlyMatches && (ui.typing || query !== '');
  return withPane(ui, { ...pane, query, onlyMatches, match: undefined });
}
