import type { State } from '../../state/report.ts';
import { CELLS, type JobCells, resultOf } from '../model/job-cells.ts';
import type { ListEntry, JobListing } from '../model/listing.ts';
import type { ViewTitle, Ui, ViewContext } from '../model/ui.ts';
import {
  filled,
  joined,
  padded,
  paragraph,
  restyled,
  type ScreenRow,
  rowWidth,
  spaces,
  span,
  justified,
} from '../text/row.ts';
import { BOLD, DIM, PLAIN, type Style } from '../text/style.ts';
import { type TableColumn, fitColumns, tableHeading, tableRow } from '../text/table.ts';
import { parseTime, formatCoarseDuration } from '../../support/time.ts';
import { windowLayout } from './layout.ts';
import { ACCENT, BAD, STATE_THEME, titledRule, stateLabel } from './theme.ts';

const COUNTED_STATES: State[] = ['running', 'starting', 'queued', 'suspended', 'stuck', 'failed', 'succeeded'];
const MARGIN = 3;
/** In a narrower window, the WHY column needs the space more. */
const MIN_WIDTH_FOR_DURATION = 130;
const HEADER_ROWS = 2;

/** How many Jobs fit. */
export function listHeight(ui: Ui, context: ViewContext): number {
  const { bodyHeight } = windowLayout(ui, context);
  return Math.max(0, bodyHeight - HEADER_ROWS - detailHeight(bodyHeight));
}

export function listRows(ui: Ui, context: ViewContext): ScreenRow[] {
  const { list } = ui;
  const { width } = context.size;
  const listing = context.store.listing(list.order, list.filter, context.now);
  const title = titleRow(context.title, listing, width);
  if (listing.entries.length === 0) return [title, [], ...emptyRows(ui, context)];

  const height = listHeight(ui, context);
  const columns = columnsOf(listing, context.title, width);
  const widths = fitColumns(columns, width - MARGIN - 1);
  const rows = listing.entries.slice(list.top, list.top + height).map((entry) => {
    const row = tableRow(cellRows(entry, context.now), widths);
    if (entry.report.uid !== list.selected) return [spaces(MARGIN), ...row];
    return restyled(padded([span(' ▸ '), ...row], width), { ...selectionStyle(entry), inverse: true, bold: true });
  });
  const heading = [spaces(MARGIN), ...tableHeading(columns, widths)];
  return [title, heading, ...filled(rows, height), ...detailRows(listing, ui, context)];
}

/** The selection's inverse video replaces the row's colours, except red, which must not be missed. */
const selectionStyle = (entry: ListEntry): Style => (needsAttention(entry) ? BAD : PLAIN);

const needsAttention = ({ report: { state }, hasStuckPod }: ListEntry): boolean =>
  state === 'stuck' || state === 'failed' || (state === 'running' && hasStuckPod);

const detailHeight = (bodyHeight: number): number => (bodyHeight >= 16 ? 4 : bodyHeight >= 8 ? 1 : 0);

function titleRow({ context, namespace, selector }: ViewTitle, { counts }: JobListing, width: number): ScreenRow {
  const name = [span(' kjob  ', { ...ACCENT, bold: true })];
  const scope = [span(namespace ?? 'all namespaces', BOLD), span(selector ? `  ${selector}` : '')];
  const titles = [
    [...name, span(context ? `${context} / ` : ''), ...scope],
    [...name, ...scope],
  ];
  const tally = (labelOf: (state: State) => string): ScreenRow => {
    const parts = COUNTED_STATES.filter((state) => counts[state]);
    return joined(
      parts.map((state) => [span(`${counts[state]} ${labelOf(state)}`, STATE_THEME[state].style)]),
      spaces(2),
    );
  };
  const tallies = [
    tally((state) => (state === 'succeeded' ? 'done' : state)),
    tally((state) => STATE_THEME[state].mark),
  ];
  // If space is short, abbreviate the counts before dropping the context's name.
  for (const left of titles) {
    const right = tallies.find((row) => rowWidth(left) + rowWidth(row) + 3 <= width);
    if (right) return justified(left, right, width - 1);
  }
  return [...name, ...scope];
}

function columnsOf({ widths, entries }: JobListing, title: ViewTitle, windowWidth: number): TableColumn[] {
  const hasResults = entries.some(({ report }) => report.result !== null);
  const widthOf = (name: keyof JobCells): number => widths[CELLS.indexOf(name)] ?? 0;
  return [
    { title: 'NAMESPACE', width: title.namespace === undefined ? widthOf('namespace') : 0, minWidth: 10 },
    { title: 'NAME', width: widthOf('name'), minWidth: 20 },
    { title: 'STATE', width: widthOf('state') + 2 },
    { title: 'QUEUE', width: widthOf('queue'), minWidth: 14, dropOrder: 3 },
    { title: 'PODS', width: widthOf('pods'), dropOrder: 4 },
    { title: 'DONE', width: widthOf('done'), dropOrder: 5 },
    { title: 'AGE', width: 5, dropOrder: 2 },
    { title: 'DURATION', width: windowWidth >= MIN_WIDTH_FOR_DURATION ? 8 : 0, dropOrder: 6 },
    { title: 'PARAMS', width: Math.min(40, widthOf('params')), minWidth: 16, dropOrder: 1 },

    { title: hasResults ? 'RESULT OR WHY' : 'WHY', width: Math.max(1, widthOf('why')), minWidth: 24 },
  ];
}

function cellRows(entry: ListEntry, now: number): ScreenRow[] {
  const { report, cells, created, finished } = entry;
  const isOver = report.state === 'succeeded' || report.state === 'deleted';

  const style = isOver ? DIM : PLAIN;
  return [
    span(cells.namespace, style),
    span(cells.name, style),
    stateLabel(report.state),
    span(cells.queue, style),
    span(cells.pods, style),
    span(cells.done, style),
    span(created ? formatCoarseDuration(now - created) : '', style),
    span(formatCoarseDuration((finished || now) - parseTime(report.startedAt)), style),
    span(cells.params),

    span(cells.why, needsAttention(entry) ? BAD : report.result === null ? style : PLAIN),
  ].map((cell) => [cell]);
}

/** The details of the selected Job that do not fit in its row. */
function detailRows({ entries }: JobListing, ui: Ui, context: ViewContext): ScreenRow[] {
  const { list } = ui;
  const { width } = context.size;
  const entry = entries[list.index];
  if (!entry) return [];
  const { report, cells } = entry;
  const filter = list.filter === '' ? [] : [[span(`/${list.filter}`, ACCENT)]];
  const position = joined([...filter, [span(`${list.index + 1} of ${entries.length}, by ${list.order}`, DIM)]]);
  const point = [cells.params, report.result && `result ${resultOf(report)}`].filter(Boolean).join(' · ');
  const others = [point && [span(point)], report.nextStep && [span('→ ', ACCENT), span(report.nextStep)]];
  const lastRows = others.flatMap((row) => (row ? paragraph(row, width - 2, 1) : []));
  const why = report.message === '' ? [] : paragraph([span(report.message)], width - 2, 3 - lastRows.length);
  const text = [...why, ...lastRows].map((row) => [spaces(1), ...row]);
  const rows = [titledRule([span(report.name, BOLD)], position, width), ...text];
  return rows.slice(0, detailHeight(windowLayout(ui, context).bodyHeight));
}

function emptyRows({ list }: Ui, { store }: ViewContext): ScreenRow[] {
  const lines =
    store.jobs.size > 0
      ? [`No Job matches "${list.filter}".`, 'Esc clears the filter.']
      : ['No Jobs here yet. They show up as they are created.', 'kubectl kjob run --image IMAGE -- COMMAND'];
  return lines.map((line, index) => [spaces(MARGIN), span(line, index === 0 ? PLAIN : DIM)]);
}
