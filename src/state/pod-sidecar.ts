import type { Pod } from '../objects/kubernetes.ts';
import { containersOf, isInvented, type PodContainer } from '../objects/pod.ts';
import { excerpt } from '../support/text.ts';
import type { PodContext } from './pod-context.ts';
import { kubeletKillOf, probeOutput } from './pod-kill.ts';
import type { Cause, PodWait } from './status.ts';

/** A sidecar may fail once because what it connects to is not up yet. */
const FAILURES_UNTIL_STUCK = 2;

/**
 * The kubelet starts nothing after a native sidecar until that has started, and restarts it without limit. Neither the
 * pod nor the Job ever fails.
 */
export function sidecarWait(pod: Pod, context: PodContext): PodWait | undefined {
  const { events } = context;
  const containers = containersOf(pod);
  const hasRun = ({ status }: PodContainer): boolean =>
    Boolean(status.state?.running ?? status.state?.terminated ?? status.lastState?.terminated);
  const last = containers.findLast(hasRun);
  if (last?.role !== 'sidecar' || last.status.started) return undefined;
  const { name, status } = last;
  const ending = lastEnding(last, context);
  const failures = (status.restartCount ?? 0) + (status.state?.running ? 0 : 1);
  if (ending && failures >= FAILURES_UNTIL_STUCK) {
    return {
      state: 'stuck',
      reason: 'SidecarNotStarted',
      message: `sidecar ${name} keeps failing, so the program cannot start: it ${ending}`,
      nextStep: 'Correct the sidecar; its log may say more.',
    };
  }
  if (!status.state?.running) {
    return ending
      ? { state: 'starting', reason: 'BackingOff', message: `sidecar ${name} ${ending}; retrying` }
      : undefined;
  }
  if (!events.some(({ reason }) => reason === 'Unhealthy') || !last.spec.startupProbe) return undefined;
  const output = probeOutput(name, 'startup', events);
  const message = `waiting for sidecar ${name} to pass its startup probe${output && `: ${output}`}`;
  return { state: 'starting', reason: 'PodStarting', message };
}

/** With `restartPolicy: OnFailure`, the Job controller counts a sidecar's restarts against `backoffLimit`. */
export function sidecarRestartsCause(pod: Pod, context: PodContext): Cause | undefined {
  if (pod.spec?.restartPolicy !== 'OnFailure') return undefined;
  const limit = Math.max(1, context.job.spec?.backoffLimit ?? Infinity);
  const sidecar = containersOf(pod).find(
    ({ role, status }) => role === 'sidecar' && (status.restartCount ?? 0) >= limit,
  );
  if (!sidecar) return undefined;
  const ending = lastEnding(sidecar, context);
  return {
    reason: 'BackoffLimitExceeded',
    message: `the restarts of sidecar ${sidecar.name} used up the Job's retries${ending ? `: it ${ending}` : ''}`,
    nextStep: 'Correct the sidecar.',
  };
}

function lastEnding(sidecar: PodContainer, context: PodContext): string | undefined {
  const { status } = sidecar;
  const exit = status.state?.terminated ?? status.lastState?.terminated;
  if (!exit || isInvented(exit)) return undefined;
  if (exit.reason === 'OOMKilled') return 'ran out of memory';
  const said = excerpt(exit.message ?? '');
  return kubeletKillOf(sidecar, exit, context)?.message ?? `exited with code ${exit.exitCode}${said && `: ${said}`}`;
}
