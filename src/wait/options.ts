import type { EventSink } from '../events/events.ts';
import type { LogSelection } from '../logs/selection.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import type { WaitLimits } from './limits.ts';

/** Streams into a Job's pods, for as long as it is followed. */
export type Attachment = {
  /** The Job has ended. Resolves once all output has been shown, and rejects if input was lost. */
  finish(): Promise<void>;
  stop(): Promise<void>;
};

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
  attach?: (tracked: TrackedJob) => Attachment;
  sink: EventSink;
  /** Aborts with an `Interruption`. */
  signal: AbortSignal;
};
