import type { State } from '../../state/report.ts';
import { CELLS, type Cells, resultOf } from '../model/job-words.ts';
import type { Entry, Listing } from '../model/listing.ts';
import type { Title, Ui, World } from '../model/ui.ts';
import { filled, joined, padded, paragraph, restyled, type Row, rowWidth, spaces, span, spread } from '../text/row.ts';
import { BOLD, DIM, PLAIN, type Style } from '../text/style.ts';
import { type Column, fitColumns, tableHeading, tableRow } from '../text/table.ts';
import { instant, roughDuration } from '../text/time.ts';
import { chrome } from './chrome.ts';
import { ACCENT, BAD, LOOK, rule, stateLabel } from './look.ts';

const COUNTED: State[] = ['running', 'starting', 'queued', 'suspended', 'stuck', 'failed', 'succeeded'];
const MARGIN = 3;
/** In a narrower window, the reason why is the better use of its columns. */
const ROOM_FOR_DURATION = 130;
const ROWS_ABOVE = 2;

/** How many Jobs fit. */
export function listHeight(ui: Ui, world: World): number {
  const { bodyHeight } = chrome(ui, world);
  return Math.max(0, bodyHeight - ROWS_ABOVE - detailHeight(bodyHeight));
}

export function listRows(ui: Ui, world: World): Row[] {
  const { list } = ui;
  const { width } = world.size;
  const listing = world.store.listing(list.order, list.filter, world.now);
  const title = titleRow(world.title, listing, width);
  if (listing.entries.length === 0) return [title, [], ...emptyRows(ui, world)];

  const height = listHeight(ui, world);
  const columns = columnsOf(listing, world.title, width);
  const widths = fitColumns(columns, width - MARGIN - 1);
  const rows = listing.entries.slice(list.top, list.top + height).map((entry) => {
    const row = tableRow(cellRows(entry, world.now), widths);
    if (entry.report.uid !== list.selected) return [spaces(MARGIN), ...row];
    return restyled(padded([span(' ▸ '), ...row], width), { ...selectionOf(entry), inverse: true, bold: true });
  });
  const heading = [spaces(MARGIN), ...tableHeading(columns, widths)];
  return [title, heading, ...filled(rows, height), ...detailRows(listing, ui, world)];
}

/** The bar hides the row's own colours, and red is the one that must not be missed. */
const selectionOf = (entry: Entry): Style => (needsHelp(entry) ? BAD : PLAIN);

const needsHelp = ({ report: { state }, hasStuckPod }: Entry): boolean =>
  state === 'stuck' || state === 'failed' || (state === 'running' && hasStuckPod);

const detailHeight = (bodyHeight: number): number => (bodyHeight >= 16 ? 4 : bodyHeight >= 8 ? 1 : 0);

function titleRow({ context, namespace, selector }: Title, { counts }: Listing, width: number): Row {
  const name = [span(' kjob  ', { ...ACCENT, bold: true })];
  const scope = [span(namespace ?? 'all namespaces', BOLD), span(selector ? `  ${selector}` : '')];
  const titles = [
    [...name, span(context ? `${context} / ` : ''), ...scope],
    [...name, ...scope],
  ];
  const tally = (word: (state: State) => string): Row => {
    const parts = COUNTED.filter((state) => counts[state]);
    return joined(
      parts.map((state) => [span(`${counts[state]} ${word(state)}`, LOOK[state].style)]),
      spaces(2),
    );
  };
  const tallies = [tally((state) => (state === 'succeeded' ? 'done' : state)), tally((state) => LOOK[state].mark)];
  // Which cluster this is matters more than the words of the counts.
  for (const left of titles) {
    const right = tallies.find((row) => rowWidth(left) + rowWidth(row) + 3 <= width);
    if (right) return spread(left, right, width - 1);
  }
  return [...name, ...scope];
}

function columnsOf({ widths, entries }: Listing, title: Title, room: number): Column[] {
  const hasResults = entries.some(({ report }) => report.result !== null);
  const of = (name: keyof Cells): number => widths[CELLS.indexOf(name)] ?? 0;
  return [
    { title: 'NAMESPACE', width: title.namespace === undefined ? of('namespace') : 0, least: 10 },
    { title: 'NAME', width: of('name'), least: 20 },
    { title: 'STATE', width: of('state') + 2 },
    { title: 'QUEUE', width: of('queue'), least: 14, spare: 3 },
    { title: 'PODS', width: of('pods'), spare: 4 },
    { title: 'DONE', width: of('done'), spare: 5 },
    { title: 'AGE', width: 5, spare: 2 },
    { title: 'DURATION', width: room >= ROOM_FOR_DURATION ? 8 : 0, spare: 6 },
    { title: 'PARAMS', width: Math.min(40, of('params')), least: 16, spare: 1 },

    { title: hasResults ? 'RESULT OR WHY' : 'WHY', width: Math.max(1, of('why')), least: 24 },
  ];
}

function cellRows(entry: Entry, now: number): Row[] {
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
    span(created ? roughDuration(now - created) : '', style),
    span(roughDuration((finished || now) - instant(report.startedAt)), style),
    span(cells.params),

    span(cells.why, needsHelp(entry) ? BAD : report.result === null ? style : PLAIN),
  ].map((cell) => [cell]);
}

/** What the selected row had no room for. */
function detailRows({ entries }: Listing, ui: Ui, world: World): Row[] {
  const { list } = ui;
  const { width } = world.size;
  const entry = entries[list.index];
  if (!entry) return [];
  const { report, cells } = entry;
  const filter = list.filter === '' ? [] : [[span(`/${list.filter}`, ACCENT)]];
  const place = joined([...filter, [span(`${list.index + 1} of ${entries.length}, by ${list.order}`, DIM)]]);
  const point = [cells.params, report.result && `result ${resultOf(report)}`].filter(Boolean).join(' · ');
  const others = [point && [span(point)], report.nextStep && [span('→ ', ACCENT), span(report.nextStep)]];
  const lastRows = others.flatMap((row) => (row ? paragraph(row, width - 2, 1) : []));
  const why = report.message === '' ? [] : paragraph([span(report.message)], width - 2, 3 - lastRows.length);
  const text = [...why, ...lastRows].map((row) => [spaces(1), ...row]);
  const rows = [rule([span(report.name, BOLD)], place, width), ...text];
  return rows.slice(0, detailHeight(chrome(ui, world).bodyHeight));
}

function emptyRows({ list }: Ui, { store }: World): Row[] {
  const lines =
    store.jobs.size > 0
      ? [`No Job matches "${list.filter}".`, 'Esc clears the filter.']
      : ['No Jobs here yet. They show up as they are created.', 'kubectl kjob run --image IMAGE -- COMMAND'];
  return lines.map((line, at) => [spaces(MARGIN), span(line, at === 0 ? PLAIN : DIM)]);
}
