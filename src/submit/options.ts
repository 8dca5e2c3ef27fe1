import type { EndEvent } from '../events/events.ts';
import type { Tracker } from '../track/tracker.ts';
import type { WaitOptions } from '../wait/options.ts';
import type { CleanUpPolicy } from './clean-up.ts';

export type RunOptions = {
  wait: WaitOptions;
  cleanUp: CleanUpPolicy;
  reattach: boolean;
  replaceFailed: boolean;
  detach: boolean;
  noRerun: boolean;
  maxActive: number;
  submittedBy: Promise<string | undefined>;
  /** The live view's tracker, which then serves the run too. */
  sharedTracker?: Tracker;
  /** Where given, Jobs that ran are deleted only after this has returned true. */
  beforeCleanUp?: (ends: readonly EndEvent[]) => boolean;
};
