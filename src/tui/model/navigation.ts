import { scrolled } from '../pane/moves.ts';
import type { Pane, Viewport } from '../pane/viewport.ts';
import type { Key } from './keys.ts';
import { SORT_ORDERS } from './listing.ts';
import { podNames } from './pods.ts';
import { currentReport, type JobUi, type KeyHandler, openedJob, queryOf, type Ui, type ViewContext } from './ui.ts';

const UPWARDS: Key[] = ['up', 'k', 'pageup', 'ctrl-b', 'home', 'g'];

/** Scrolls the page or the logs, or else moves the list's selection. */
export const move: KeyHandler = (ui, { viewport, size, store, now }, key) => {
  const page = Math.max(1, size.height - 1);
  const distance = /^(up|down|k|j)$/.test(key) ? 1 : /^(home|end|g|G)$/.test(key) ? Infinity : page;
  const rows = UPWARDS.includes(key) ? -distance : distance;
  if (viewport) return { ui: withPane(ui, scrolled(viewport, rows)) };
  if (ui.pendingJob?.open) return { ui };
  const { entries } = store.listing(ui.list.order, ui.list.filter, now);
  const index = Math.max(0, Math.min(entries.length - 1, ui.list.index + rows));
  return { ui: { ...ui, pendingJob: undefined, list: { ...ui.list, index, selected: entries[index]?.report.uid } } };
};

export const openSelected: KeyHandler = (ui, context) => {
  const report = currentReport(ui, context);
  return { ui: report ? { ...ui, job: openedJob(report), pendingJob: undefined } : ui };
};

export const goBack: KeyHandler = (ui) => {
  if (queryOf(ui) !== '') return { ui: withQuery(ui, '') };
  return { ui: ui.page ? { ...ui, page: undefined } : { ...ui, job: undefined, pendingJob: undefined } };
};

export const nextOrder: KeyHandler = (ui) => {
  const order = SORT_ORDERS[(SORT_ORDERS.indexOf(ui.list.order) + 1) % SORT_ORDERS.length] ?? ui.list.order;
  return { ui: { ...ui, list: { ...ui.list, order } } };
};

export const startSearch: KeyHandler = (ui) => ({ ui: { ...withQuery(ui, ''), typing: true } });

export const toggleOnlyMatches: KeyHandler = (ui, { viewport }) => {
  if (!viewport) return { ui };
  const { pane } = viewport;
  const top = pane.onlyMatches || ui.page ? pane.top : undefined;
  return { ui: { ...withPane(ui, { ...pane, top, onlyMatches: !pane.onlyMatches }), typing: pane.query === '' } };
};

export function nextPod(job: JobUi, { logs }: ViewContext, key: Key): JobUi {
  const choices = [undefined, ...podNames(job.report, logs)];
  const pod = choices.at((choices.indexOf(job.pod) + (key === 'tab' ? 1 : -1)) % choices.length);
  return { ...job, pod, pane: { ...job.pane, top: undefined, match: undefined } };
}

export function inPane(change: (viewport: Viewport, key: Key) => Pane): KeyHandler {
  return (ui, { viewport }, key) => ({ ui: viewport ? withPane(ui, change(viewport, key)) : ui });
}

export function inJob(change: (job: JobUi, context: ViewContext, key: Key) => JobUi): KeyHandler {
  return (ui, context, key) => ({ ui: { ...ui, job: ui.job && change(ui.job, context, key) } });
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
