import { jobLayout } from '../frames/job.ts';
import { pageViewport } from '../frames/page.ts';
import type { Pane, Viewport } from './pane.ts';
import type { Ui, World } from './ui.ts';

/** The page or the logs that keys scroll and search. Undefined in the list. */
export function focusedViewport(ui: Ui, world: World): Viewport | undefined {
  if (ui.page) return pageViewport(ui.page, ui, world);
  return ui.job && jobLayout(ui.job, ui, world).viewport;
}

export function withPane(ui: Ui, pane: Pane): Ui {
  if (ui.page) return { ...ui, page: { ...ui.page, pane } };
  return ui.job ? { ...ui, job: { ...ui.job, pane } } : ui;
}

/** Sets the focused pane's search, or the list's filter. Other lines are hidden only as long as there is a search. */
export function withQuery(ui: Ui, query: string): Ui {
  const pane = (ui.page ?? ui.job)?.pane;
  if (pane) {
    const onlyMatches = pane.onlyMatches && (ui.typing || query !== '');
    return withPane(ui, { ...pane, query, onlyMatches, match: undefined });
  }
  return { ...ui, list: { ...ui.list, filter: query, index: 0 } };
}
