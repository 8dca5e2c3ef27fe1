import { UserError } from '../support/errors.ts';
import type { GiveUp } from './limits.ts';

/** The abort reason with which a whole command stops waiting: `--timeout` or `--fail-fast`. */
export class WaitStopped extends Error {
  override readonly name = 'WaitStopped';
  readonly giveUp: GiveUp;

  constructor(giveUp: GiveUp) {
    super(giveUp.message);
    this.giveUp = giveUp;
  }
}

/** A create failed in a way that leaves open whether the Job exists. */
export class UnknownOutcome extends UserError {
  override readonly name = 'UnknownOutcome';
}
