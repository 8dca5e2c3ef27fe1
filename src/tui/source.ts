import type { EventSink } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import type { QueueListing } from '../queues/read.ts';
import type { UsageSample } from '../state/usage.ts';

export type PortRequest = {
  /** Each is `[LOCAL:]PORT`, as it was typed. */
  ports: string[];
  index: number | undefined;
  onListening(ports: { url: string; remote: number }[]): void;
  onWarning(message: string): void;
};

/** The live view's access to the cluster. Its actions reject with a `UserError`. */
export type LiveSource = {
  /** Sends a `report` for every known Job and the current `access` and `contact` events, then every later event. */
  subscribe(sink: EventSink): () => void;
  /** Sends the Job's log events, from its first line, until the signal aborts. */
  readLogs(job: JobRef, sink: EventSink, signal: AbortSignal): void;
  /** The last line that a failed Job printed, if it can be read. */
  lastWords(job: JobRef): Promise<string | undefined>;
  /** Sends nothing where the metrics API cannot be read. Returns a function that stops it. */
  sampleUsage(job: JobRef, onSample: (sample: UsageSample) => void, immediately: boolean): () => void;
  /** Undefined on a cluster without Kueue. */
  readQueues(withDetails: boolean): Promise<QueueListing | undefined>;
  /** What `status` prints, without colour. */
  describe(job: JobRef): Promise<string>;
  yaml(job: JobRef): Promise<string>;
  suspend(job: JobRef): Promise<void>;
  resume(job: JobRef): Promise<void>;
  delete(job: JobRef): Promise<void>;
  /** Submits a copy, and resolves to the new Job. */
  runAgain(job: JobRef): Promise<JobRef>;
  /** Checks the permission, and resolves to a function that runs a shell on the terminal until that ends. */
  prepareShell(job: JobRef, pod: string): Promise<() => Promise<void>>;
  /** Resolves when the Job ends. If the signal aborts, it frees the ports and rejects. */
  forwardPorts(job: JobRef, request: PortRequest, signal: AbortSignal): Promise<void>;
  /** The cluster's clock, in milliseconds of the epoch. */
  now(): number;
};
