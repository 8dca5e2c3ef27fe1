import { argumentFor } from '../../state/names.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { printable } from '../../support/text.ts';
import { truncate } from '../../support/width.ts';
import type { ViewState } from '../model/ui.ts';
import { COUNTED_STATES, STATE_THEME } from '../theme.ts';

const MAX_TITLE_WIDTH = 100;

/** The state comes first, since a tab shows only the start of its title. */
export function titleOf({ ui, store, title }: ViewState): string {
  const report = ui.job?.report;
  const counts = report ? {} : store.listing(ui.list).counts;
  const tally = COUNTED_STATES.flatMap((state) =>
    counts[state] && state !== 'succeeded' ? `${counts[state]} ${state}` : [],
  );
  const text = report
    ? `${STATE_THEME[report.state].mark} ${argumentFor(report)} ${report.state}`
    : `${tally.join(', ') || 'nothing running'} in ${title.namespace ?? 'all namespaces'}`;
  return truncate(printable(`${store.lostContact ? 'connection lost · ' : ''}${text} · kjob`), MAX_TITLE_WIDTH);
}

/** Whether the same Job has started to run, or has ended. */
export function hasStartedOrEnded(before: JobReport | undefined, after: JobReport | undefined): boolean {
  if (!before || before.uid !== after?.uid || before.state === after.state) return false;
  return after.state === 'running' || (isEnd(after.state) && !isEnd(before.state));
}
