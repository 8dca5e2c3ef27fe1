import { UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';

/** A stream was reset or went silent, so what the other end received or did is unknown. */
export class ConnectionBroken extends UserError {
  override readonly name = 'ConnectionBroken';
  override readonly exitCode = EXIT.unknown;
}

/** No stream was opened: the pod is gone, its container does not run, or its node does not answer. */
export class PodUnreachable extends UserError {
  override readonly name = 'PodUnreachable';
}

/** The server, or a proxy in front of it, accepts none of the WebSocket protocols that were offered. */
export class UpgradeRefused extends UserError {
  override readonly name = 'UpgradeRefused';
}

/** The Job has ended, or kjob gave up waiting for it to run. */
export class NoRunningPod extends UserError {
  override readonly name = 'NoRunningPod';
  override readonly exitCode: number | undefined;

  constructor(problem: string, options: { nextStep?: string; exitCode?: number }) {
    super(problem, options);
    this.exitCode = options.exitCode;
  }
}
