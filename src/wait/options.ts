import type { EventSink } from '../events/events.ts';
import type { LogSelection } from '../logs/selection.ts';
import type { WaitLimits } from './limits.ts';

export type WaitOptions = {
  until: 'end' | 'running' | 'main-exit';
  limits: WaitLimits;
  failFast: boolean;
  /** Undefined where no logs are printed. */
  logs: LogSelection | undefined;
  /** Adds the failed container's last lines to the ending. */
  wantsLastLines: boolean;
  wantsResults: boolean;
  /** Adds to the ending what the closing lines show: the highest usage seen, and a failed program's last words. */
  wantsSummary?: boolean;
  sink: EventSink;
  /** Aborts with an `Interruption`. */
  signal: AbortSignal;
};
