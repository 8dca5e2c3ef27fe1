import { isEnd, type JobReport } from '../../state/report.ts';
import { formatCount } from '../../support/text.ts';
import { logDocument } from '../scrollback/log-document.ts';
import { Viewport } from '../model/pane.ts';
import type { JobUi, Ui, ViewContext } from '../model/ui.ts';
import { indented, joined, type ScreenRow, span } from '../text/row.ts';
import { BOLD, DIM } from '../text/style.ts';
import { windowLayout } from './layout.ts';
import { eventLines } from './events.ts';
import { summaryRows, headline } from './job-summary.ts';
import { ACCENT, GOOD, titledRule, WARNING } from './theme.ts';
import { searchStatus } from './page.ts';
import { podRows } from './pods.ts';

/** The logs always get at least this share of the window. */
const LOG_SHARE = 0.35;

export function jobLayout(job: JobUi, ui: Ui, context: ViewContext): { summary: ScreenRow[]; viewport: Viewport } {
  const { bodyHeight } = windowLayout(ui, context);
  const availableRows = job.zoomed ? 0 : Math.max(0, bodyHeight - 2 - Math.floor(bodyHeight * LOG_SHARE));
  const details = availableRows > 0 ? summaryRows(job.report, context).slice(0, availableRows) : [];
  const summary = [
    headline(job.report, context),
    ...details,
    ...podPanel(job, context, availableRows - details.length),
  ];
  const size = { width: context.size.width - 1, height: Math.max(0, bodyHeight - summary.length - 1) };
  return { summary, viewport: new Viewport(logDocument(context.logs, job), job.pane, size) };
}

export function jobRows(job: JobUi, ui: Ui, context: ViewContext): ScreenRow[] {
  const { summary, viewport } = jobLayout(job, ui, context);
  const { rows, last } = viewport.visible();
  const below = viewport.document.end - 1 - last;
  const isUnfiltered = job.pod === undefined && !job.pane.onlyMatches;
  const paused = isUnfiltered && below > 0 ? `paused, ${formatCount(below)} more below` : 'paused';
  const following = isEnd(job.report.state) ? span('at the end', DIM) : span('following', GOOD);
  const title = [
    [span('logs', BOLD), span(job.pod === undefined ? '' : ` of ${job.pod}`, ACCENT)],
    [job.pane.top ? span(paused, WARNING) : following],
    ...searchStatus(viewport),
  ];
  const dropped = context.logs.first > 0 ? [span(`${formatCount(context.logs.first)} older lines dropped`, DIM)] : [];
  const body = rows.length > 0 ? rows : withoutLogs(job, context, viewport.size.height);
  return [...summary, titledRule(joined(title), dropped, context.size.width), ...body.map(indented)];
}

function podPanel({ report, pod }: JobUi, { store, size }: ViewContext, availableRows: number): ScreenRow[] {
  if (availableRows < 1) return [];
  if (store.unreadable.has('pods')) return [[span(' Pods     no permission to list pods', DIM)]];
  const maxPods = Math.max(3, Math.floor(size.height / 6));
  const rows = podRows(report, pod, size.width, Math.min(availableRows - 1, maxPods));
  return rows.length > 0 && rows.length < availableRows && size.height >= 30 ? [[], ...rows] : rows;
}

/** Until there are logs, the pane shows the Job's latest events. */
function withoutLogs(job: JobUi, { store, logs }: ViewContext, height: number): ScreenRow[] {
  if (logs.end > 0) return [[span(job.pane.onlyMatches ? 'No line matches.' : 'This pod has printed nothing.', DIM)]];
  const canRead = !store.unreadable.has('logs') && !store.unreadable.has('pods');
  const reason = [
    span(
      canRead ? noLogsReason(job.report) : 'No permission to read logs: that needs list pods and get pods/log.',
      DIM,
    ),
  ];
  const events = height > 3 ? eventLines(job.report).slice(3 - height) : [];
  if (events.length === 0) return [reason];
  return [reason, [], [span('Latest events', DIM)], ...events.map(({ gutter, content }) => [...gutter, ...content])];
}

function noLogsReason({ state, queue }: JobReport): string {
  if (queue?.cluster) return `Its pods and their logs are in cluster ${queue.cluster}.`;
  if (isEnd(state)) return 'No logs.';
  return state === 'running' ? 'Nothing printed yet.' : 'Logs show up here once a container starts.';
}
