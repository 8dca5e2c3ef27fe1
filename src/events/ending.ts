import type { Reason } from '../state/reason.ts';
import type { JobReport, State } from '../state/report.ts';
import type { ResultItem } from '../state/result.ts';
import type { Usage } from '../state/usage.ts';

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

/** Something that the user asked to get or keep. */
export type Deliverable = 'logs' | 'log-dir' | 'result' | 'result-file' | 'summary-file' | 'stdout';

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
  /** Of a program that failed: the end of its termination message, or else of its log. */
  lastWords?: string;
  /** The highest values that were sampled in any one pod. */
  highestUsage?: Usage;
  report: JobReport | null;
  /** Absent for a Job that ended and was kept, or was never created. */
  disposition?: Disposition;
  /** What the user did not get, though a second try could get it while the Job exists. */
  undelivered?: readonly Deliverable[];
  /** `--rm` or `--rm-on` would have deleted the Job, but that could have lost something. */
  isCleanUpWithheld?: boolean;
};

export function withUndelivered(ending: Ending, more: readonly Deliverable[]): Ending {
  return { ...ending, undelivered: [...new Set([...(ending.undelivered ?? []), ...more])] };
}
