import { formatDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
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

export function timedOut(timeoutMs: number): WaitStopped {
  const message = `the --timeout of ${formatDuration(timeoutMs)} has passed`;
  return new WaitStopped({ reason: 'Timeout', message, exitCode: EXIT.timedOut });
}

/** A submission failed, and something of it is left in the cluster, or may be. */
export class UnknownOutcome extends UserError {
  override readonly name = 'UnknownOutcome';
  override readonly exitCode = EXIT.unknown;
}
