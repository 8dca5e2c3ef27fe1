import type { Job } from '../objects/kubernetes.ts';
import type { JobReport } from '../state/report.ts';
import type { LogLines } from '../support/log-lines.ts';
import type { Ending } from './ending.ts';
import type { JobRef } from './job-ref.ts';

export type LogOrigin = { pod: string; index: number | null; container: string; restart: number };

/** `params` are those of a sweep's point, which may never have become a Job. */
export type EndEvent = { type: 'end'; job: JobRef; ending: Ending; params?: Record<string, string> };

/** The engine's one stream, which every command and the live view read. */
export type JobEvent =
  | { type: 'created'; job: JobRef; reattached: boolean; created: Job }
  /** Anything about the Job changed. It comes before every other event of a Job that exists, but `created`. */
  | { type: 'report'; job: JobRef; report: JobReport }
  /** The Job is no longer in the cluster, or no longer matches the selector. */
  | { type: 'removed'; job: JobRef }
  /**
   * The first lines of a container are about to come. `concurrent`: other containers of the Job can print meanwhile.
   * `attempt`: the pod's place among the known ones of its index, or 0 where pods are no attempts at one thing.
   */
  | { type: 'logStart'; job: JobRef; origin: LogOrigin; concurrent: boolean; attempt: number }
  | { type: 'log'; job: JobRef; origin: LogOrigin; concurrent: boolean; lines: LogLines }
  /** The end of a line that has no newline yet, such as a progress bar. It comes again, whole, as a `log`. */
  | { type: 'logPreview'; job: JobRef; origin: LogOrigin; text: Buffer }
  /** The origin is null where whole pods were never seen. `isTransient`: a later read may still get the lines. */
  | { type: 'gap'; job: JobRef; origin: LogOrigin | null; message: string; isTransient?: boolean }
  | { type: 'notice' | 'error'; job: JobRef | null; message: string }
  /** A source that this user cannot read, or can again. */
  | { type: 'access'; source: OptionalSource; readable: boolean }
  /** `since` is when the data stopped being fresh, in milliseconds of the epoch. */
  | { type: 'contact'; lost: boolean; since: number; message: string }
  | EndEvent;

export type OptionalSource = 'pods' | 'logs' | 'events' | 'workloads' | 'localqueues' | 'positions';

/** A promise returned for a `log` event holds that container's stream back until it settles. */
export type EventSink = (event: JobEvent) => void | Promise<void>;

/** What the live view gets from the engine. Its actions reject with a `UserError`. */
export type LiveSource = {
  /** Sends a `report` of every Job known so far, and the state of access and contact, then all that follows. */
  subscribe(sink: EventSink): () => void;
  /** Sends the Job's log events, from its first line, until the signal aborts. */
  readLogs(job: JobRef, sink: EventSink, signal: AbortSignal): void;
  /** What `status` prints, without colour. */
  describe(job: JobRef): Promise<string>;
  yaml(job: JobRef): Promise<string>;
  suspend(job: JobRef): Promise<void>;
  resume(job: JobRef): Promise<void>;
  delete(job: JobRef): Promise<void>;
  /** Submits a copy, and resolves to the new Job. */
  runAgain(job: JobRef): Promise<JobRef>;
  /** The cluster's clock, in milliseconds of the epoch. */
  now(): number;
};
