import type { EndEvent, JobEvent } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import type { Clock } from '../support/clock.ts';
import { withNextStep } from '../support/errors.ts';
import { toJson } from '../support/json.ts';
import { resultField } from '../results/format.ts';
import { jsonLogLines } from './json-log-lines.ts';

/** Formats events as the lines of `-o json`. docs/schema.json describes them. */
export class JsonEvents {
  readonly #clock: Clock;
  readonly #namespace: string | null;
  readonly #states = new Map<string | null, string>();

  constructor(namespace: string | null, clock: Clock) {
    this.#clock = clock;
    this.#namespace = namespace;
  }

  logLinesOf({ job, origin, lines }: JobEvent & { type: 'log' }): string | Iterable<string> {
    const { pod, index, container, restart } = origin;
    return jsonLogLines({ ...commonFields('log', job, this.#clock.now()), pod, index, container, restart }, lines);
  }

  /** Empty for a `log` event, and for one that has no line. */
  linesOf(event: JobEvent): string {
    switch (event.type) {
      case 'created':
        return this.#line('created', event.job, { reattached: event.reattached });
      case 'report': {
        const { state, reason, message } = event.report;
        const status = `${state} ${reason} ${message}`;
        if (this.#states.get(event.job.uid) === status) return '';
        this.#states.set(event.job.uid, status);
        return this.#line('state', event.job, { state, reason, message });
      }
      case 'gap':
        return this.#line('gap', event.job, {
          pod: event.origin?.pod ?? null,
          container: event.origin?.container ?? null,
          message: event.message,
        });
      case 'notice':
      case 'error':
        return this.#line(event.type, event.job, { message: event.message });
      case 'contact':
        return this.#line('notice', null, { message: event.message });
      case 'removed':
        this.#states.delete(event.job.uid);
        return '';
      case 'end': {
        const { reason, message, nextStep } = event.ending;
        return (
          (reason === 'Refused' ? this.#line('error', event.job, { message: withNextStep(message, nextStep) }) : '') +
          endLine(event, this.#clock.now())
        );
      }
      default:
        return '';
    }
  }

  #line(type: string, job: JobRef | null, fields: object): string {
    return toJson({
      ...commonFields(type, job ?? { namespace: this.#namespace, name: null, uid: null }, this.#clock.now()),
      ...fields,
    });
  }
}

export function endLine({ job, ending, params }: EndEvent, now: number): string {
  const { state, reason, message, nextStep, exitCode, exitCodeSource, results, report } = ending;
  const fields = {
    state,
    reason,
    message,
    nextStep,
    exitCode,
    exitCodeSource,
    params: params ?? report?.params ?? null,
  };
  return toJson({
    ...commonFields('end', job, now),
    ...fields,
    result: resultField(results),
    highestUsage: ending.highestUsage ?? null,
  });
}

function commonFields(
  type: string,
  { namespace, name, uid, kind }: Record<'namespace' | 'name' | 'uid', string | null> & Pick<JobRef, 'kind'>,
  now: number,
): object {
  return { type, time: new Date(now).toISOString(), namespace, job: name, uid, kind };
}
