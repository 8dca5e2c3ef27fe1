import type { JobReport } from '../../state/report.ts';
import { listHeight } from '../frames/list.ts';
import { type ListUi, openedJob, type Ui, type World } from './ui.ts';

/** The first reports come in no order, so for this long an untouched selection stays on the top row. */
const LOADING_MS = 1000;

/** Brings the `Ui` up to date with Jobs that came, changed or went. */
export function settle(before: Ui, world: World): Ui {
  const ui = withAwaitedJob(before, world);
  const latest = <T extends { report: JobReport }>(holder: T): T => ({
    ...holder,
    report: world.store.jobs.get(holder.report.uid) ?? holder.report,
  });
  const job = ui.job && latest(ui.job);
  const page = ui.page && 'report' in ui.page ? latest(ui.page) : ui.page;
  return { ...ui, job, page, list: job || page ? ui.list : settledList(ui, world) };
}

function withAwaitedJob(ui: Ui, { store }: World): Ui {
  const { awaited } = ui;
  if (!awaited || ui.typing || ui.question) return ui;
  for (const report of store.jobs.values()) {
    if (report.name !== awaited.name || report.namespace !== awaited.namespace) continue;
    if (awaited.uid && awaited.uid !== report.uid) continue;
    const job = awaited.open ? openedJob(report) : ui.job;
    return { ...ui, awaited: undefined, touched: true, job, list: { ...ui.list, selected: report.uid } };
  }
  return ui;
}

function settledList(ui: Ui, world: World): ListUi {
  const { list } = ui;
  const { store, now } = world;
  const { entries } = store.listing(list.order, list.filter, now);
  const isLoading = !ui.touched && now - (store.firstReportAt ?? now) < LOADING_MS;
  const found = isLoading ? 0 : entries.findIndex(({ report }) => report.uid === list.selected);
  const index = Math.max(0, found < 0 ? Math.min(list.index, entries.length - 1) : found);
  const height = Math.max(1, listHeight(ui, world));
  const top = Math.max(0, index - height + 1, Math.min(list.top, index, entries.length - height));
  return { ...list, selected: entries[index]?.report.uid, index, top };
}
