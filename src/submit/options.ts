import type { Deliverable } from '../events/ending.ts';
import type { EndEvent } from '../events/events.ts';
import { Interruption } from '../support/host.ts';
import type { Tracker } from '../track/tracker.ts';
import type { WaitOptions } from '../wait/options.ts';
import type { CleanUpPolicy } from './clean-up.ts';
import type { TakenNameOptions } from './existing.ts';

/** The outputs that must be complete before a Job that ran is deleted. */
export type RunDelivery = {
  /** Whether something is delivered only after a Job's `end` event, so that its clean-up waits for the run's end. */
  deliversAtEnd: boolean;
  /** Returns those that are not complete. */
  writeFiles(ends: readonly EndEvent[]): Deliverable[];
  /** Resolves once stdout has taken what was written, or has failed. */
  flushStdout(): Promise<void>;
};

/** The user stops following the run, and wants its unfinished Jobs left alone, whatever the flags say. */
export class LeaveRunning extends Interruption {}

export type RunOptions = {
  wait: WaitOptions;
  cleanUp: CleanUpPolicy;
  names: TakenNameOptions;
  detach: boolean;
  noRerun: boolean;
  maxActive: number;
  submittedBy: Promise<string | undefined>;
  /** The live view's tracker, which then serves the run too. */
  sharedTracker?: Tracker;
  delivery: RunDelivery;
};
