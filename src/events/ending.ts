import type { Reason } from '../state/reason.ts';
import type { JobReport, State } from '../state/report.ts';
import type { ResultItem } from '../state/result.ts';

/** Why kjob stopped following a Job before its end, or never began to. */
export type StopReason =
  | 'Detached'
  | 'Interrupted'
  | 'Timeout'
  | 'QueueTimeout'
  | 'FailFast'
  | 'ContactLost'
  | 'Error'
  | 'Refused'
  | 'NotFound';

/** What kjob did with the Job: left it unfinished in the cluster, or deleted it. */
export type Disposition = 'leftInCluster' | 'deleted' | 'deletedUnstarted';

/** How following one Job ended. */
export type Ending = {
  /** The last state observed; null for a Job that was never created. */
  state: State | null;
  reason: Reason | StopReason;
  message: string;
  nextStep: string | null;
  exitCode: number;
  exitCodeSource: 'container' | 'kjob';
  /** Set if the Job declares a result. */
  results?: ResultItem[];
  /** The failed container's last lines, if its log was not printed. */
  lastLines?: string[];
  report: JobReport | null;
  /** Absent for a Job that ended and was kept, or was never created. */
  disposition?: Disposition;
};
