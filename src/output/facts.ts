import { DETAILS, type JobReport } from '../state/report.ts';
import { withNextStep } from '../support/errors.ts';
import { admissionText, timeBetween } from './cells.ts';

/** A line to print about a Job, once for each `key`. Printing it also marks the key in `implies` as printed. */
export type Fact = {
  key: string;
  text: string;
  isError?: boolean;
  /** Printed even when many Jobs are followed at once. */
  isNotable: boolean;
  implies?: string;
};

/** The facts about a Job that has not ended. Keys include the attempt, so each attempt prints them again. */
export function factsOf(report: JobReport): Fact[] {
  const attempt = report.attempts.length;
  const keyed = (fact: Fact): Fact => ({
    ...fact,
    key: `${attempt} ${fact.key}`,
    implies: fact.implies && `${attempt} ${fact.implies}`,
  });
  return [
    ...evictionFacts(report),
    ...stoppedPodFacts(report),
    ...restartFacts(report),
    ...[...admissionFacts(report), ...statusFacts(report)].map(keyed),
  ];
}

/** A Job can be readmitted within a moment, so evictions are read from the attempts and not from the current state. */
export function evictionFacts(report: JobReport): Fact[] {
  const { attempts, state, reason, message, queue, finishedAt } = report;
  const summary = report[DETAILS]?.eviction?.summary ?? message;
  return attempts.flatMap((attempt, index) => {
    const isCurrent = index === attempts.length - 1;
    if (!queue || attempt.reason === null || /^(Suspended|Deactivated|InactiveWorkload|Restarted)/.test(attempt.reason))
      return [];
    if (isCurrent && (state !== 'queued' || reason !== attempt.reason || finishedAt !== null)) return [];
    const how = attempt.reason === 'Preempted' ? 'preempted' : `evicted (${attempt.reason})`;
    const text = isCurrent ? `${summary}; queued again` : `attempt ${index + 1} was ${how}`;
    return [{ key: `${index + 1} evicted`, text, isNotable: true }];
  });
}

function stoppedPodFacts(report: JobReport): Fact[] {
  return (report[DETAILS]?.stoppedPods ?? []).map(({ name, message }) => ({
    key: `pod ${name}`,
    text: `pod ${name} ended: ${message}`,
    isNotable: true,
  }));
}

function restartFacts(report: JobReport): Fact[] {
  const { restarts = 0, kind } = report;
  const causes = report[DETAILS]?.restartCauses ?? [];
  // Its cause may have been deleted before anyone saw it.
  const latest = restarts > 0 && causes.at(-1)?.restart !== restarts ? [{ restart: restarts, message: '' }] : [];
  return [...causes, ...latest].map(({ restart, message }) => ({
    key: `restart ${restart}`,
    text: `${message && `${message}; `}the ${kind} starts again (restart ${restart})`,
    isNotable: true,
  }));
}

function admissionFacts({ state, queue, attempts, createdAt }: JobReport): Fact[] {
  const attempt = attempts.at(-1);
  if (!attempt || state === 'queued' || state === 'suspended' || !queue?.admitted) return [];
  // A restart keeps its admission.
  if (attempts.at(-2)?.reason === 'Restarted') return [];
  const waited = timeBetween(attempts.at(-2)?.endedAt ?? createdAt, attempt.startedAt);
  const text = `${admissionText(queue)}${waited && waited !== '0s' ? ` after ${waited}` : ''}`;
  return [{ key: 'admitted', text, isNotable: false }];
}

function statusFacts(report: JobReport): Fact[] {
  const { state, reason, message, nextStep } = report;
  const fact = (text: string, isNotable = false): Fact[] => [
    { key: `${state} ${message}`, text, isError: state === 'stuck', isNotable },
  ];
  if (state === 'queued') return queueFacts(report);
  if (state === 'suspended' || state === 'stuck')
    return fact(withNextStep([state, message].filter(Boolean).join(': '), nextStep), true);
  if (nextStep) return fact(withNextStep(message, nextStep), true);
  if (state === 'starting' && message) return fact(message, reason === 'BackingOff');
  return state === 'running' && report[DETAILS]?.runsElsewhere ? fact(message) : [];
}

function queueFacts(report: JobReport): Fact[] {
  const { queue, message, reason, attempts } = report;
  // `evictionFacts` covers an eviction that ended an attempt.
  const eviction = attempts.at(-1)?.reason === reason ? report[DETAILS]?.eviction : undefined;
  const why = eviction ? eviction.waitingFor : message;
  const position = queue?.position ?? undefined;
  const queued = `queued${queue ? ` in ${queue.name}` : ''}${position === undefined ? '' : `, position ${position}`}`;
  if (!why && attempts.length > 0) return [];
  return [
    // The position is looked up later. If it turns out to be 1, it is not worth a second line.
    {
      isNotable: false,
      key: `queued ${why}`,
      text: why ? `${queued}: ${why}` : queued,
      implies: `position ${position ?? 1}`,
    },
    ...(position === undefined ? [] : [{ isNotable: false, key: `position ${position}`, text: queued }]),
  ];
}
