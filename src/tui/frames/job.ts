import { isEnd, type JobReport } from '../../state/report.ts';
import { logDocument } from '../scrollback/log-document.ts';
import { Viewport } from '../model/pane.ts';
import type { JobUi, Ui, World } from '../model/ui.ts';
import { indented, joined, type Row, span } from '../text/row.ts';
import { BOLD, DIM } from '../text/style.ts';
import { chrome } from './chrome.ts';
import { eventLines } from './events.ts';
import { factRows, headline } from './job-facts.ts';
import { ACCENT, GOOD, rule, WARNING } from './look.ts';
import { searchNotes } from './page.ts';
import { podRows } from './pods.ts';

/** The logs keep this share of the window, however much there is to say above them. */
const LOG_SHARE = 0.35;

export function jobLayout(job: JobUi, ui: Ui, world: World): { summary: Row[]; viewport: Viewport } {
  const { bodyHeight } = chrome(ui, world);
  const room = job.zoomed ? 0 : Math.max(0, bodyHeight - 2 - Math.floor(bodyHeight * LOG_SHARE));
  const facts = room > 0 ? factRows(job.report, world).slice(0, room) : [];
  const summary = [headline(job.report, world), ...facts, ...podPanel(job, world, room - facts.length)];
  const size = { width: world.size.width - 1, height: Math.max(0, bodyHeight - summary.length - 1) };
  return { summary, viewport: new Viewport(logDocument(world.logs, job), job.pane, size) };
}

export function jobRows(job: JobUi, ui: Ui, world: World): Row[] {
  const { summary, viewport } = jobLayout(job, ui, world);
  const { rows, last } = viewport.visible();
  const below = viewport.document.end - 1 - last;
  const isWhole = job.pod === undefined && !job.pane.onlyMatches;
  const paused = isWhole && below > 0 ? `paused, ${count(below)} more below` : 'paused';
  const following = isEnd(job.report.state) ? span('at the end', DIM) : span('following', GOOD);
  const title = [
    [span('logs', BOLD), span(job.pod === undefined ? '' : ` of ${job.pod}`, ACCENT)],
    [job.pane.top ? span(paused, WARNING) : following],
    ...searchNotes(viewport),
  ];
  const dropped = world.logs.first > 0 ? [span(`${count(world.logs.first)} older lines dropped`, DIM)] : [];
  const body = rows.length > 0 ? rows : withoutLogs(job, world, viewport.size.height);
  return [...summary, rule(joined(title), dropped, world.size.width), ...body.map(indented)];
}

const count = (number: number): string => String(number).replace(/\B(?=(\d{3})+$)/g, ',');

function podPanel({ report, pod }: JobUi, { store, size }: World, room: number): Row[] {
  if (room < 1) return [];
  if (store.unreadable.has('pods')) return [[span(' Pods     no permission to list pods', DIM)]];
  const most = Math.max(3, Math.floor(size.height / 6));
  const rows = podRows(report, pod, size.width, Math.min(room - 1, most));
  return rows.length > 0 && rows.length < room && size.height >= 30 ? [[], ...rows] : rows;
}

/** While nothing prints, the events are what there is to watch. */
function withoutLogs(job: JobUi, { store, logs }: World, height: number): Row[] {
  if (logs.end > 0) return [[span(job.pane.onlyMatches ? 'No line matches.' : 'This pod has printed nothing.', DIM)]];
  const canRead = !store.unreadable.has('logs') && !store.unreadable.has('pods');
  const why = [span(canRead ? silence(job.report) : 'No permission to read logs, which takes pods and pods/log.', DIM)];
  const events = height > 3 ? eventLines(job.report).slice(3 - height) : [];
  if (events.length === 0) return [why];
  return [why, [], [span('Latest events', DIM)], ...events.map(({ gutter, content }) => [...gutter, ...content])];
}

function silence({ state, queue }: JobReport): string {
  if (queue?.cluster) return `Its pods and their logs are in cluster ${queue.cluster}.`;
  if (isEnd(state)) return 'No logs.';
  return state === 'running' ? 'Nothing printed yet.' : 'Logs show up here once a container starts.';
}
