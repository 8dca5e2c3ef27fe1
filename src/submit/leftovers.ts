import type { Ending } from '../events/ending.ts';
import type { EndEvent } from '../events/events.ts';
import { typedName } from '../state/names.ts';
import { EXIT } from '../support/exit-codes.ts';
import { listed } from '../support/text.ts';
import { maybeSubmitted } from '../wait/endings.ts';
import type { Companions } from './companions.ts';
import { kindAndName } from './create.ts';

/**
 * Names what a run that was cut short leaves in the cluster. Undefined where it leaves nothing, or nothing but Jobs
 * that their own endings name.
 */
export function leftoversText(
  ends: readonly EndEvent[],
  { created, uncertain }: Pick<Companions, 'created' | 'uncertain'>,
): string | undefined {
  const isPartial = ends.some(({ ending }) => ending.state === null && ending.reason !== 'FailFast');
  if (ends.length > 0 && !isPartial && !ends.every(({ ending }) => isAbandoned(ending))) return undefined;
  const jobs = (matches: (ending: Ending) => boolean): string[] =>
    ends.length > 1 ? ends.filter(({ ending }) => matches(ending)).map(({ job }) => `${typedName(job)}`) : [];
  const left = [...created.map(kindAndName), ...jobs((ending) => ending.state !== null && !isDeleted(ending))];
  const maybeLeft = [...uncertain.map(kindAndName), ...jobs((ending) => !ending.state && maybeSubmitted(ending))];
  const parts = [
    ...(left.length > 0 ? [`left in the cluster: ${listed(left, created.length + 8)}`] : []),
    ...(maybeLeft.length > 0 ? [`may or may not have been created: ${listed(maybeLeft)}`] : []),
  ];
  return parts.join('; ') || undefined;
}

/** Exit code 125 promises that nothing is left. */
export const withLeftovers = (end: EndEvent): EndEvent =>
  end.ending.reason === 'Refused' ? { ...end, ending: { ...end.ending, exitCode: EXIT.unknown } } : end;

const isDeleted = ({ disposition }: Ending): boolean => disposition === 'deleted' || disposition === 'deletedUnstarted';

/** kjob deleted the Job before it had ended. */
const isAbandoned = (ending: Ending): boolean => isDeleted(ending) && ending.report?.finishedAt === null;
