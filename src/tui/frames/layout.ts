import { formatDuration } from '../../support/duration.ts';
import type { StatusMessage } from '../model/store.ts';
import { type JobAction, queryOf, type Confirmation, type Ui, type ViewContext } from '../model/ui.ts';
import { indented, joined, paragraph, type ScreenRow, rowWidth, spaces, span } from '../text/row.ts';
import { counted } from '../../support/text.ts';
import { BOLD, DIM, type Style } from '../text/style.ts';
import { ACCENT, BAD, WARNING } from './theme.ts';

export const MESSAGE_STYLES: Record<StatusMessage['tone'], Style> = { info: ACCENT, warning: WARNING, error: BAD };
const MESSAGE_DURATION_MS: Record<StatusMessage['tone'], number> = { info: 6000, warning: 15_000, error: 60_000 };

const CONFIRMATIONS: Record<JobAction, (job: string) => [question: string, consequence: string]> = {
  suspend: (job) => [`Suspend ${job}?`, 'Its pods are stopped.'],
  resume: (job) => [`Resume ${job}?`, ''],
  delete: (job) => [`Delete ${job}?`, 'Its pods and their logs are deleted too.'],
  runAgain: (job) => [`Run ${job} again?`, 'A copy is submitted.'],
};

const HINTS = {
  list: '↑↓ select,enter open,/ filter,o order,d describe,e events,y yaml,S suspend,R run again,^D delete',
  job: '↑↓ scroll,/ search,tab pod,f follow,w wrap,t times,e events,d describe,esc list,z zoom,^S save',
  search: 'n next,N previous,& only matches,esc clear,f follow,↑↓ scroll,w wrap',
  page: '↑↓ scroll,/ search,w wrap,esc back',
};

/** The rows above and below every view, and the height that they leave it. */
export function windowLayout(
  ui: Ui,
  context: ViewContext,
): { above: ScreenRow[]; below: ScreenRow[]; bodyHeight: number } {
  const { height } = context.size;
  // In a very short window, a prompt takes priority over everything else.
  const footer = footerRows(ui, context).slice(
    0,
    height > 1 || ui.confirmation || ui.isQuitting || ui.typing ? height : 0,
  );
  const above = banner(context).slice(0, height - footer.length);
  const status = statusRows(ui, context).slice(0, Math.max(0, height - footer.length - above.length - 1));
  return { above, below: [...status, ...footer], bodyHeight: height - above.length - status.length - footer.length };
}

function banner({ store: { lostContact }, now, size }: ViewContext): ScreenRow[] {
  if (!lostContact) return [];
  const style: Style = { ...BAD, inverse: true };
  const age = formatDuration(now - lostContact.since);
  const row = [
    span(` Connection lost, retrying. This data is ${age} old.`, { ...style, bold: true }),
    span(` ${lostContact.message}`, style),
  ];
  return [[...row, span(' '.repeat(Math.max(0, size.width - rowWidth(row))), style)]];
}

function statusRows({ dismissed }: Ui, { store, now, size }: ViewContext): ScreenRow[] {
  const message = store.messages.at(-1);
  if (!message || message === dismissed || now - message.time > MESSAGE_DURATION_MS[message.tone]) return [];
  const text = message.tone === 'error' ? `Error: ${message.text}` : message.text;
  return paragraph([span(text, MESSAGE_STYLES[message.tone])], size.width - 2, 3).map(indented);
}

function footerRows(ui: Ui, { size: { width }, deletedOnQuit = 0 }: ViewContext): ScreenRow[] {
  if (ui.isQuitting) return paragraph(quitRow(deletedOnQuit), width - 2, 4).map(indented);
  if (ui.confirmation) return paragraph(confirmationRow(ui.confirmation), width - 2, 4).map(indented);
  const pane = (ui.page ?? ui.job)?.pane;
  if (ui.typing) {
    const label = !pane ? 'filter /' : pane.onlyMatches ? 'only lines with &' : 'search /';
    const typed = [span(` ${label}`, ACCENT), span(queryOf(ui)), span(' ', { inverse: true })];
    return [[...typed, spaces(3), ...hints('enter accept,esc cancel', width - rowWidth(typed) - 3)]];
  }
  const mode = !pane ? 'list' : pane.query !== '' ? 'search' : ui.page ? 'page' : 'job';
  const help = hints('? help,q quit', width - 1);
  const others = hints(HINTS[mode], width - rowWidth(help) - 4);
  return [indented(others.length > 0 ? [...others, spaces(2), ...help] : help)];
}

function confirmationRow({ action, job }: Confirmation): ScreenRow {
  const [question, consequence] = CONFIRMATIONS[action](`job/${job.name} in ${job.namespace}`);
  const style = action === 'delete' ? BAD : WARNING;
  return [span(question, { ...style, bold: true }), span(consequence && ` ${consequence}`), span(' [y/N]', BOLD)];
}

function quitRow(unfinished: number): ScreenRow {
  const question = `Quit? --rm is set, and ${counted(unfinished, 'Job has', 'Jobs have')} not ended.`;
  return [
    span(question, { ...WARNING, bold: true }),
    spaces(2),
    ...hints('d delete,l leave running,esc stay', Infinity),
  ];
}

/** As many of the comma-separated key hints as fit. */
function hints(list: string, width: number): ScreenRow {
  const parts = list.split(',').map((hint) => {
    const space = hint.indexOf(' ');
    return [span(hint.slice(0, space), ACCENT), span(hint.slice(space), DIM)];
  });
  while (parts.length > 0 && rowWidth(joined(parts, spaces(2))) > width) parts.pop();
  return joined(parts, spaces(2));
}
