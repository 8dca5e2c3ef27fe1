import type { Ui, ViewContext } from '../model/ui.ts';
import { clipped, filled, type ScreenRow, span } from '../text/row.ts';
import { DIM, paint } from '../text/style.ts';
import { windowLayout } from './layout.ts';
import { jobRows } from './job.ts';
import { listRows } from './list.ts';
import { pageRows } from './page.ts';

/** The whole window for a reconciled `Ui`: exactly its height, and never more than its width. */
export function frame(ui: Ui, context: ViewContext): ScreenRow[] {
  const { above, below, bodyHeight } = windowLayout(ui, context);
  return [...above, ...filled(bodyRows(ui, context), bodyHeight), ...below].map((row) =>
    clipped(row, context.size.width),
  );
}

export function paintRow(row: ScreenRow, colored: boolean): string {
  return row.map(({ text, style }) => paint(text, style, colored)).join('');
}

function bodyRows(ui: Ui, context: ViewContext): ScreenRow[] {
  if (ui.page) return pageRows(ui.page, ui, context);
  if (ui.pendingJob?.open)
    return [[span(` Waiting for job/${ui.pendingJob.name} in ${ui.pendingJob.namespace}…`, DIM)]];
  return ui.job ? jobRows(ui.job, ui, context) : listRows(ui, context);
}
