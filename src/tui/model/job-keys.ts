import { refOf } from '../../events/job-ref.ts';
import { typedName } from '../../state/names.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { jobsOf } from '../list/listing.ts';
import { NEW_PANE, type Pane } from '../pane/viewport.ts';
import { sortPods } from './pods.ts';
import {
  currentReport,
  type JobAction,
  type KeyHandler,
  type KeyResult,
  type PageUi,
  screenOf,
  selectedEntry,
  type Ui,
  type ViewContext,
} from './ui.ts';

const PANE_AT_TOP: Pane = { ...NEW_PANE, top: { line: 0, row: 0 }, wrap: true };

export function togglePage(kind: PageUi['kind']): KeyHandler {
  return (ui, context) => {
    if (kind === ui.page?.kind) return { ui: { ...ui, page: undefined } };
    if (kind === 'help' || kind === 'messages' || kind === 'queues')
      return { ui: { ...ui, page: { kind, pane: PANE_AT_TOP } } };
    const report = currentReport(ui, context);
    if (!report) return { ui };
    if (kind === 'events') return { ui: { ...ui, page: { kind, report, pane: { ...NEW_PANE, wrap: true } } } };
    const page = { kind, report, pane: PANE_AT_TOP, lines: undefined };
    return { ui: { ...ui, page }, effect: { type: 'fetch', kind, report } };
  };
}

/** Asks once about all the Jobs. To suspend means to resume where none of them is left to suspend. */
export function askTo(wanted: JobAction): KeyHandler {
  return (ui, context) => {
    const chosen = chosenJobs(ui, context, wanted);
    const [first, second] = chosen;
    if (!first) return { ui };
    if (!context.store.jobs.has(first.uid)) return refuse(ui, `${typedName(first)} is gone`);
    const active = chosen.filter((report) => !isEnd(report.state) && !canResume(report));
    const action = wanted === 'suspend' && active.length === 0 ? 'resume' : wanted;
    const jobs = action === 'suspend' ? active : action === 'resume' ? chosen.filter(canResume) : chosen;
    if (jobs.length > 0) return { ui: { ...ui, confirmation: { action, jobs: jobs.map(refOf) } } };
    return refuse(
      ui,
      `${second ? 'These Jobs have' : `${typedName(first)} has`} ended, so there is nothing to suspend`,
    );
  };
}

/** In the pod that Tab chose, or else the first that runs. */
export const openShell: KeyHandler = (ui, context) => {
  const report = currentReport(ui, context);
  if (!report) return { ui };
  const chosen = ui.job?.pod;
  const pod = sortPods(report.pods).find(
    ({ name, phase, deleted }) => phase === 'Running' && !deleted && name === (chosen ?? name),
  );
  if (pod) return { ui, effect: { type: 'shell', job: refOf(report), pod: pod.name } };
  return refuse(ui, chosen ? `Pod ${chosen} is not running` : `${typedName(report)} has no running pod`);
};

/** Asks which ports to forward, or stops those that are forwarded. */
export const togglePorts: KeyHandler = (ui, context) => {
  const report = currentReport(ui, context);
  if (!report) return { ui };
  const job = refOf(report);
  if (context.store.forwards.has(report.uid)) return { ui, effect: { type: 'stopForwarding', job } };
  if (isEnd(report.state)) return refuse(ui, `${typedName(report)} has ended`);
  const index = report.pods.find(({ name }) => name === ui.job?.pod)?.index ?? undefined;
  return { ui: { ...ui, portPrompt: { job, index, text: '' } } };
};

/** In the list: the marked Jobs, or else those of the selected row. */
function chosenJobs(ui: Ui, context: ViewContext, action: JobAction): JobReport[] {
  const entry = screenOf(ui) === 'list' && selectedEntry(ui, context);
  if (!entry) return [currentReport(ui, context) ?? []].flat();
  const marked = [...ui.list.marked].flatMap((uid) => context.store.jobs.get(uid) ?? []);
  if (marked.length > 0) return marked;
  // A CronJob's runs are all the same.
  return action === 'runAgain' && entry.report.owner?.kind === 'CronJob' ? [entry.report] : jobsOf(entry);
}

const refuse = (ui: Ui, text: string): KeyResult => ({ ui, effect: { type: 'message', text } });

/** When Kueue deactivates a Workload, kjob reports the Job as failed, but it can still be resumed. */
const canResume = ({ state, exitCode, exitCodeSource }: JobReport): boolean =>
  state === 'suspended' || (state === 'failed' && exitCodeSource === 'kjob' && exitCode === EXIT.cannotStart);
