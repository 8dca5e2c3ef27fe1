import { refOf } from '../../events/job-ref.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { NEW_PANE, type Pane } from '../pane/viewport.ts';
import { currentReport, type JobAction, type KeyHandler, type KeyResult, type PageUi } from './ui.ts';

const PANE_AT_TOP: Pane = { ...NEW_PANE, top: { line: 0, row: 0 }, wrap: true };

export function togglePage(kind: PageUi['kind']): KeyHandler {
  return (ui, context) => {
    if (kind === ui.page?.kind) return { ui: { ...ui, page: undefined } };
    if (kind === 'help' || kind === 'messages') return { ui: { ...ui, page: { kind, pane: PANE_AT_TOP } } };
    const report = currentReport(ui, context);
    if (!report) return { ui };
    if (kind === 'events') return { ui: { ...ui, page: { kind, report, pane: { ...NEW_PANE, wrap: true } } } };
    const page = { kind, report, pane: PANE_AT_TOP, lines: undefined };
    return { ui: { ...ui, page }, effect: { type: 'fetch', kind, report } };
  };
}

/** Asks about the open or selected Job. To suspend one that is suspended means to resume it. */
export function askTo(wanted: JobAction): KeyHandler {
  return (ui, context) => {
    const report = currentReport(ui, context);
    if (!report) return { ui };
    const action = wanted === 'suspend' && canResume(report) ? 'resume' : wanted;
    const refuse = (why: string): KeyResult => ({ ui, effect: { type: 'message', text: `job/${report.name} ${why}` } });
    if (!context.store.jobs.has(report.uid)) return refuse('is gone');
    if (action === 'suspend' && isEnd(report.state)) return refuse('has ended, so there is nothing to suspend');
    return { ui: { ...ui, confirmation: { action, job: refOf(report) } } };
  };
}

/** When Kueue deactivates a Workload, kjob reports the Job as failed, but it can still be resumed. */
const canResume = ({ state, exitCode, exitCodeSource }: JobReport): boolean =>
  state === 'suspended' || (state === 'failed' && exitCodeSource === 'kjob' && exitCode === EXIT.cannotStart);
