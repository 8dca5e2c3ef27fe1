import { jobsOf } from '../list/listing.ts';
import { SORT_ORDERS } from '../list/order.ts';
import { isResult } from '../list/points.ts';
import {
  type KeyHandler,
  type KeyResult,
  type ListUi,
  NEW_LIST,
  openedJob,
  selectedEntry,
  type Ui,
  type ViewContext,
} from './ui.ts';

const withList = (ui: Ui, change: Partial<ListUi>): KeyResult => ({ ui: { ...ui, list: { ...ui.list, ...change } } });

export function moveSelection(ui: Ui, { store }: ViewContext, rows: number): KeyResult {
  if (ui.pendingJob?.open) return { ui };
  const { entries } = store.listing(ui.list);
  const index = Math.max(0, Math.min(entries.length - 1, ui.list.index + rows));
  return withList({ ...ui, pendingJob: undefined }, { index, selected: entries[index]?.key });
}

export const openSelected: KeyHandler = (before, context) => {
  const entry = selectedEntry(before, context);
  if (!entry) return { ui: before };
  const ui = { ...before, pendingJob: undefined };
  if (!entry.members) return { ui: { ...ui, job: openedJob(entry.report) } };
  return { ui: { ...ui, list: { ...NEW_LIST, group: entry.key, outer: ui.list } } };
};

/** `o` goes to the next order, and `O` reverses it. In a sweep the results come first, and the best row is selected. */
export const changeOrder: KeyHandler = (ui, { store }, key) => {
  const { order, isReversed } = ui.list;
  const columns = store.listing(ui.list).pointColumns?.map(({ name }) => name);
  const toTop = columns && { selected: undefined, index: 0 };
  if (key === 'O') return withList(ui, { ...toTop, isReversed: !isReversed });
  const orders = columns
    ? ['attention', ...columns.filter(isResult), ...columns.filter((name) => !isResult(name)), 'name']
    : SORT_ORDERS;
  return withList(ui, { ...toTop, order: orders[orders.indexOf(order) + 1] ?? 'attention', isReversed: false });
};

export const toggleFolded: KeyHandler = (ui) => withList(ui, { isFolded: !ui.list.isFolded });

export const toggleFailures: KeyHandler = (ui, { store }) => {
  const failed = [...store.jobs.values()].filter(({ state }) => state === 'failed').map(({ uid }) => uid);
  return withList(ui, { hidden: ui.list.hidden || failed.length === 0 ? undefined : new Set(failed) });
};

/** Space marks the selected row and moves on, and `*` marks every row. Where all are marked, they unmark. */
export const toggleMarks: KeyHandler = (ui, context, key) => {
  const entries = key === '*' ? context.store.listing(ui.list).entries : [selectedEntry(ui, context) ?? []].flat();
  const uids = entries.flatMap(jobsOf).map(({ uid }) => uid);
  const marked = new Set(ui.list.marked);
  const change = uids.every((uid) => marked.has(uid)) ? 'delete' : 'add';
  for (const uid of uids) marked[change](uid);
  return moveSelection(withList(ui, { marked }).ui, context, key === '*' ? 0 : 1);
};
