import { argumentOf } from '../objects/job.ts';
import { namespaceOf } from '../objects/kubernetes.ts';
import type { Snapshot } from './snapshot.ts';

type Named = { kind?: string; name?: string };

/** `job/train` or `jobset/train`, for a report, a reference or an owner. */
export const typedName = ({ kind = 'Job', name }: Named): string => `${kind.toLowerCase()}/${name}`;

/** What to call it in a table, or in a command to paste. */
export const argumentFor = (named: Named): string =>
  (named.kind ?? 'Job') === 'Job' ? (named.name ?? '') : typedName(named);

export const resumeCommand = ({ job, parentArgument }: Snapshot): string =>
  `kubectl kjob resume ${parentArgument ?? argumentOf(job)} -n ${namespaceOf(job)}`;
