import type { Job } from '../objects/kubernetes.ts';
import type { JobReport } from '../state/report.ts';
import type { LogLines } from '../support/log-lines.ts';
import type { Ending } from './ending.ts';
import type { JobRef } from './job-ref.ts';

export type LogOrigin = { pod: string; index: number | null; container: string; restart: number };

/** `params` are those of a sweep's point, which may never have become a Job. */
export type EndEvent = { type: 'end'; job: JobRef; ending: Ending; params?: Record<string, string> };

/** The event stream that every command and the live view consume. */
export type JobEvent =
  | { type: 'created'; job: JobRef; reattached: boolean; created: Job }
  /** Something about the Job changed. For a Job that exists, only `created` can come before its first `report`. */
  | { type: 'report'; job: JobRef; report: JobReport }
  /** The Job is no longer in the cluster, or no longer matches the selector. */
  | { type: 'removed'; job: JobRef }
  /**
   * A container's first lines follow. `concurrent`: other containers of the Job may print at the same time. `attempt`:
   * the pod's position, from 1, among the known pods of its index; 0 if the pods are not retries of each other.
   */
  | { type: 'logStart'; job: JobRef; origin: LogOrigin; concurrent: boolean; attempt: number }
  | { type: 'log'; job: JobRef; origin: LogOrigin; concurrent: boolean; lines: LogLines }
  /** All of the Job's logs have been sent. A promise returned for it delays the clean-up until they are written. */
  | { type: 'logEnd'; job: JobRef }
  /** A line that has no newline yet, such as a progress bar. It is sent again as a `log` once it is complete. */
  | { type: 'logPreview'; job: JobRef; origin: LogOrigin; text: Buffer }
  /**
   * Log lines are missing. `origin` is null if whole pods were missed. `isTransient`: a later read may still get them.
   */
  | { type: 'gap'; job: JobRef; origin: LogOrigin | null; message: string; isTransient?: boolean }
  /** `isWarning`: a notice that `--quiet` does not hide. */
  | { type: 'notice' | 'error'; job: JobRef | null; message: string; isWarning?: boolean }
  /** The user was denied access to a source, or has regained it. */
  | { type: 'access'; source: OptionalSource; readable: boolean }
  /** Contact with the API server was lost or restored. `since` is when it was lost, in milliseconds of the epoch. */
  | { type: 'contact'; lost: boolean; since: number; message: string }
  | EndEvent;

export type OptionalSource = 'jobs' | 'pods' | 'logs' | 'events' | 'workloads' | 'localqueues' | 'positions';

/** For back-pressure: a promise returned for a `log` event pauses that container's stream until it settles. */
export type EventSink = (event: JobEvent) => void | Promise<void>;
