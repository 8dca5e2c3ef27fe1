import type { Ui, World } from '../model/ui.ts';
import { clipped, filled, type Row, span } from '../text/row.ts';
import { DIM, paint } from '../text/style.ts';
import { chrome } from './chrome.ts';
import { jobRows } from './job.ts';
import { listRows } from './list.ts';
import { pageRows } from './page.ts';

/** The whole window for a settled `Ui`: exactly its height, and never more than its width. */
export function frame(ui: Ui, world: World): Row[] {
  const { above, below, bodyHeight } = chrome(ui, world);
  return [...above, ...filled(bodyRows(ui, world), bodyHeight), ...below].map((row) => clipped(row, world.size.width));
}

export function paintRow(row: Row, colored: boolean): string {
  return row.map(({ text, style }) => paint(text, style, colored)).join('');
}

function bodyRows(ui: Ui, world: World): Row[] {
  if (ui.page) return pageRows(ui.page, ui, world);
  if (ui.awaited?.open) return [[span(` Waiting for job/${ui.awaited.name} in ${ui.awaited.namespace}…`, DIM)]];
  return ui.job ? jobRows(ui.job, ui, world) : listRows(ui, world);
}
