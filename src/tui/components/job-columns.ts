import { isPlainExit, terminationWordsOf } from '../../state/last-words.ts';
import type { Usage } from '../../state/usage.ts';
import { formatCoarseDuration } from '../../support/time.ts';
import { CELLS, type JobCells, type ListEntry } from '../list/entry.ts';
import type { JobListing } from '../list/listing.ts';
import { columnLabel, fieldsOfPoint, isResult, type PointColumn } from '../list/points.ts';
import type { Store } from '../model/store.ts';
import type { ViewState } from '../model/ui.ts';
import { span } from '../pane/spans.ts';
import { ACCENT, BAD, DIM, PLAIN, STATE_THEME, stateLabel, type Style } from '../theme.ts';
import type { TableCell, TableColumn } from './table.tsx';
import { FORMATS } from './usage.tsx';

export type JobColumn = TableColumn & { cell(entry: ListEntry): TableCell };

/** In a narrower window, the WHY column needs the space more than the duration and the usage. */
const WIDE_WINDOW = 130;
const MAX_FIELD_WIDTH = 24;

/** The list's columns. In a sweep, each parameter and each field of the result has its own. */
export function jobColumns(listing: JobListing, { store, title, ui }: ViewState, windowWidth: number): JobColumn[] {
  const { widths, pointColumns, hasResults } = listing;
  const isWide = windowWidth >= WIDE_WINDOW;
  const text = (name: keyof JobCells): Pick<JobColumn, 'width' | 'cell'> => ({
    width: widths[CELLS.indexOf(name)] ?? 0,
    cell: (entry) => span(entry.cells[name], styleOf(entry)),
  });
  const usage = (name: keyof Usage): Pick<JobColumn, 'width' | 'cell'> => ({
    width: isWide && store.usage.size > 0 ? 7 : 0,
    cell({ key, state }) {
      const sample = state === 'running' && store.usage.get(key)?.at(-1);
      return span(sample ? FORMATS[name](sample.total[name]) : '');
    },
  });
  const point = ({ name, width }: PointColumn, index: number): JobColumn => ({
    title: `${columnLabel(name)}${name === ui.list.order ? (ui.list.isReversed ? '↓' : '↑') : ''}`,
    width: Math.min(MAX_FIELD_WIDTH, width),
    // The column that the rows are sorted by always shows. Of the others, those at the right go first.
    dropOrder: name === ui.list.order ? 0 : 1 + index / 100,
    cell: ({ report }) => span(fieldsOfPoint(report).get(name)?.text ?? '', isResult(name) ? ACCENT : PLAIN),
  });
  const params = { ...text('params'), width: Math.min(40, text('params').width) };
  return [
    { title: 'NAMESPACE', ...text('namespace'), ...(title.namespace !== undefined && { width: 0 }), minWidth: 10 },
    { title: 'NAME', ...text('name'), minWidth: 20 },
    {
      title: 'STATE',
      width: text('state').width + 2,
      cell: ({ state }) => span(stateLabel(state), STATE_THEME[state].style),
    },
    ...(pointColumns?.map(point) ?? []),
    { title: 'QUEUE', ...text('queue'), minWidth: 14, dropOrder: 3 },
    { title: 'GPU', ...text('gpus'), dropOrder: 4 },
    { title: 'PODS', ...text('pods'), dropOrder: 5 },
    { title: 'DONE', ...text('done'), dropOrder: 6 },
    { title: 'CPU', ...usage('cpuCores'), dropOrder: 8 },
    { title: 'MEMORY', ...usage('memoryBytes'), dropOrder: 8 },
    { title: 'AGE', width: 5, dropOrder: 2, cell: (entry) => timeCell(entry, entry.created, NaN) },
    {
      title: 'DURATION',
      width: isWide ? 8 : 0,
      dropOrder: 7,
      cell: (entry) => timeCell(entry, entry.started, entry.finished),
    },
    ...(pointColumns ? [] : [{ title: 'PARAMS', ...params, minWidth: 16, dropOrder: 1 }]),
    {
      title: hasResults && !pointColumns ? 'RESULT OR WHY' : 'WHY',
      width: windowWidth,
      minWidth: pointColumns ? 12 : 20,
      cell: (entry) => (pointColumns && entry.state === 'succeeded' ? span('') : whyCell(entry, store)),
    },
  ];
}

/** What the program itself said last, where the cluster knows only its exit code. */
export function lastWordsOf({ report }: ListEntry, store: Store): string | undefined {
  return store.lastWords.get(report.uid) ?? terminationWordsOf(report);
}

const styleOf = ({ state }: ListEntry): Style => (state === 'succeeded' || state === 'deleted' ? DIM : PLAIN);

const timeCell = (entry: ListEntry, since: number, until: number): TableCell =>
  until ? span(formatCoarseDuration(until - since), styleOf(entry)) : { text: '', style: styleOf(entry), since };

function whyCell(entry: ListEntry, store: Store): TableCell {
  const { report, cells, members } = entry;
  const ports = store.forwards.get(entry.key);
  if (ports && !cells.why) return span(ports, ACCENT);
  if (!members && isPlainExit(report)) {
    const words = lastWordsOf(entry, store);
    return span(words ? `exit ${report.exitCode}: ${words}` : cells.why);
  }
  return span(cells.why, entry.isStuck ? BAD : members || report.result === null ? styleOf(entry) : PLAIN);
}
