import type { JobReport, State } from '../state/report.ts';
import { withNextStep } from '../support/errors.ts';
import { admissionText, timeBetween } from './cells.ts';

/** Something to tell of a Job. It is told once for each key, and telling it also tells those in `implies`. */
export type Fact = {
  key: string;
  text: string;
  tone: State | undefined;
  /** Worth a line even among those of many other Jobs. */
  isNotable: boolean;
  implies?: string;
};

/** What is worth telling of a Job that has not ended. Each attempt has facts of its own. */
export function factsOf(report: JobReport): Fact[] {
  const attempt = report.attempts.length;
  const keyed = (fact: Fact): Fact => ({
    ...fact,
    key: `${attempt} ${fact.key}`,
    implies: fact.implies && `${attempt} ${fact.implies}`,
  });
  return [...evictionFacts(report), ...[...admissionFacts(report), ...standingFacts(report)].map(keyed)];
}

/** An eviction can be over within a moment, so it is told from the record of attempts rather than from the state. */
export function evictionFacts({ attempts, state, reason, message, queue, finishedAt }: JobReport): Fact[] {
  return attempts.flatMap((attempt, place) => {
    const isCurrent = place === attempts.length - 1;
    if (!queue || attempt.reason === null || /^(Suspended|Deactivated)/.test(attempt.reason)) return [];
    if (isCurrent && (state !== 'queued' || reason !== attempt.reason || finishedAt !== null)) return [];
    const how = attempt.reason === 'Preempted' ? 'preempted' : `evicted (${attempt.reason})`;
    const text = isCurrent ? `${message.split('; ')[0]}; queued again` : `attempt ${place + 1} was ${how}`;
    return [{ key: `${place + 1} evicted`, text, tone: 'queued', isNotable: true }];
  });
}

function admissionFacts({ state, queue, attempts, createdAt }: JobReport): Fact[] {
  const attempt = attempts.at(-1);
  if (!attempt || state === 'queued' || state === 'suspended' || !queue?.admitted) return [];
  const waited = timeBetween(attempts.at(-2)?.endedAt ?? createdAt, attempt.startedAt);
  const text = `${admissionText(queue)}${waited && waited !== '0s' ? ` after ${waited}` : ''}`;
  return [{ key: 'admitted', text, tone: undefined, isNotable: false }];
}

function standingFacts(report: JobReport): Fact[] {
  const { state, reason, message, nextStep } = report;
  const fact = (text: string, isNotable = false): Fact[] => [
    { key: `${state} ${message}`, text, tone: state, isNotable },
  ];
  if (state === 'queued') return queueFacts(report);
  if (state === 'suspended' || state === 'stuck')
    return fact(withNextStep([state, message].filter(Boolean).join(': '), nextStep), true);
  if (state === 'running' && nextStep) return fact(withNextStep(message, nextStep), true);
  if (state === 'starting' && message) return fact(message, reason === 'BackingOff');
  return state === 'running' && message.startsWith('its pods run elsewhere') ? fact(message) : [];
}

function queueFacts({ queue, message, reason, attempts }: JobReport): Fact[] {
  const why = attempts.at(-1)?.reason === reason ? message.split('; ').slice(1).join('; ') : message;
  const position = queue?.position ?? undefined;
  const place = `queued${queue ? ` in ${queue.name}` : ''}${position === undefined ? '' : `, position ${position}`}`;
  const waiting = { tone: 'queued', isNotable: false } as const;
  if (!why && attempts.length > 0) return [];
  return [
    // A Job that waits alone is first, which is no news once its position has been looked up.
    { ...waiting, key: `queued ${why}`, text: why ? `${place}: ${why}` : place, implies: `position ${position ?? 1}` },
    ...(position === undefined ? [] : [{ ...waiting, key: `position ${position}`, text: place }]),
  ];
}
