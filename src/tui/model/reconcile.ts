import type { JobRef } from '../../events/job-ref.ts';
import type { JobReport } from '../../state/report.ts';
import type { ListEntry } from '../list/entry.ts';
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

/** To restart all ranks, `run` replaces its Job with one of the same name. The view goes on to that one. */
export function afterCreation(ui: Ui, created: JobRef): Ui {
  const open = ui.job?.report;
  const replacesOpen = open?.name === created.name && open.namespace === created.namespace && open.uid !== created.uid;
  return replacesOpen ? { ...ui, pendingJob: { ...created, open: true } } : ui;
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
  const { entries } = store.listing(list);
  const isLoading = !ui.hasInteracted && now - (store.firstReportAt ?? now) < LOADING_MS;
  const found = isLoading ? 0 : indexOf(entries, list.selected);
  const index = Math.max(0, found < 0 ? Math.min(list.index, entries.length - 1) : found);
  const height = Math.max(1, context.size.height);
  const top = Math.max(0, index - height + 1, Math.min(list.top, index, entries.length - height));
  return { ...list, selected: entries[index]?.key, index, top, marked: withoutRemoved(list.marked, store) };
}

/** The row with that key, or else the group into which that Job is folded. */
function indexOf(entries: readonly ListEntry[], selected: string | undefined): number {
  return entries.findIndex(({ key, members }) => key === selected || members?.some(({ uid }) => uid === selected));
}

function withoutRemoved(marked: ReadonlySet<string>, { jobs }: ViewContext['store']): ReadonlySet<string> {
  const left = [...marked].filter((uid) => jobs.has(uid));
  return left.length < marked.size ? new Set(left) : marked;
}
