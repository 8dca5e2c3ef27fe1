import { jobLayout } from '../frames/job.ts';
import { pageViewport } from '../frames/page.ts';
import type { Pane, Viewport } from './pane.ts';
import type { Ui, ViewContext } from './ui.ts';

/** The pane that keys scroll and search: the page, or else the logs. Undefined in the Job list. */
export function focusedViewport(ui: Ui, context: ViewContext): Viewport | undefined {
  if (ui.page) return pageViewport(ui.page, ui, context);
  return ui.job && jobLayout(ui.job, ui, context).viewport;
}

export function withPane(ui: Ui, pane: Pane): Ui {
  if (ui.page) return { ...ui, page: { ...ui.page, pane } };
  return ui.job ? { ...ui, job: { ...ui.job, pane } } : ui;
}

/** Sets the focused pane's search, or the list's filter. Clearing the search also turns `onlyMatches` off. */
export function withQuery(ui: Ui, query: string): Ui {
  const pane = (ui.page ?? ui.job)?.pane;
  if (pane) {
    const onlyMatches = pane.onlyMatches && (ui.typing || query !== '');
    return withPane(ui, { ...pane, query, onlyMatches, match: undefined });
  }
  return { ...ui, list: { ...ui.list, filter: query, index: 0 } };
}
