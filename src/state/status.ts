import type { Reason } from './reason.ts';
import type { State, StatusDetails } from './report.ts';

/** Why a Job or pod is in its state: a reason for programs, a message for people, and what to do about it. */
export type Cause = { reason: Reason; message: string; nextStep?: string; details?: StatusDetails };

export type JobStatus = Cause & {
  state: State;
  exit?: { code: number; source: 'container' | 'kjob' };
  /** The container whose exit failed the Job. */
  failedContainer?: { pod: string; container: string };
  /** When to compute the status again, even if no object has changed. */
  recheckAt?: number;
};

/** Why a pod is not running yet. */
export type PodWait = Cause & Pick<JobStatus, 'recheckAt'> & { state: 'queued' | 'starting' | 'stuck' };
