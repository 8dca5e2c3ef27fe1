import type { JobReport } from '../../state/report.ts';
import { type ListUi, openedJob, type Ui, type ViewContext } from './ui.ts';

/**
 * The first reports arrive in any order, so for this long the selection stays on the top row unless a key is pressed.
 */
const LOADING_MS = 1000;

/** Updates the `Ui` for Jobs that were added, changed or removed. */
export function reconcile(before: Ui, context: ViewContext): Ui {
  const ui = withPendingJob(before, context);
  const latest = <T extends { report: JobReport }>(holder: T): T => ({
    ...holder,
    report: context.store.jobs.get(holder.report.uid) ?? holder.report,
  });
  const job = ui.job && latest(ui.job);
  const page = ui.page && 'report' in ui.page ? latest(ui.page) : ui.page;
  return { ...ui, job, page, list: job || page ? ui.list : reconcileList(ui, context) };
}

function withPendingJob(ui: Ui, { store }: ViewContext): Ui {
  const { pendingJob } = ui;
  if (!pendingJob || ui.typing || ui.confirmation) return ui;
  for (const report of store.jobs.values()) {
    if (report.name !== pendingJob.name || report.namespace !== pendingJob.namespace) continue;
    if (pendingJob.uid && pendingJob.uid !== report.uid) continue;
    const job = pendingJob.open ? openedJob(report) : ui.job;
    return { ...ui, pendingJob: undefined, hasInteracted: true, job, list: { ...ui.list, selected: report.uid } };
  }
  return ui;
}

function reconcileList(ui: Ui, context: ViewContext): ListUi {
  const { list } = ui;
  const { store, now } = context;
  const { entries } = store.listing(list.order, list.filter, now);
  const isLoading = !ui.hasInteracted && now - (store.firstReportAt ?? now) < LOADING_MS;
  const found = isLoading ? 0 : entries.findIndex(({ report }) => report.uid === list.selected);
  const index = Math.max(0, found < 0 ? Math.min(list.index, entries.length - 1) : found);
  const height = Math.max(1, context.size.height);
  const top = Math.max(0, index - height + 1, Math.min(list.top, index, entries.length - height));
  return { ...list, selected: entries[index]?.report.uid, index, top };
}
