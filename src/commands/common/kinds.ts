import { groupOf, PARENT_KINDS, parentKindOf, typeOf } from '../../kinds/parent-kinds.ts';
import type { KindChoice } from '../../kinds/read-parents.ts';
import type { Job } from '../../objects/kubernetes.ts';
import { UserError } from '../../support/errors.ts';
import type { FlagTable } from '../../support/flags.ts';

const TYPES = [...PARENT_KINDS.map(typeOf), 'all', 'job'];

export const KIND_FLAG = {
  kind: {
    kind: 'list',
    value: 'KIND,...',
    complete: { kind: 'commaSeparated', values: TYPES },
    group: 'Choosing Jobs',
    describe: `Besides Jobs, also choose among ${PARENT_KINDS.map(typeOf).join(', ')} or all`,
  },
} as const satisfies FlagTable;

/** The kinds of parent that `--kind` adds to batch Jobs. */
export function kindsOf({ kind: given = [] }: { kind?: readonly string[] }): KindChoice {
  const typed = given.flatMap((text) => text.split(','));
  const types = typed.map((type) => type.trim().toLowerCase().replace(/s$/, ''));
  const unknown = types.findIndex((type) => !TYPES.includes(type));
  if (unknown >= 0)
    throw new UserError(`--kind cannot be "${typed[unknown]}"`, { nextStep: `Use one of: ${TYPES.join(', ')}.` });
  if (types.includes('all')) return { kinds: PARENT_KINDS, skips: 'forbidden' };
  return { kinds: PARENT_KINDS.filter((kind) => types.includes(typeOf(kind))) };
}

/** As `kubectl get -o name` prints it. */
export function qualifiedName(named: { kind: string; name: string }): string {
  const kind = parentKindOf(named);
  return `${kind ? `${typeOf(kind)}.${groupOf(kind)}` : 'job.batch'}/${named.name}`;
}

export function mainExitRefused({ kind }: Job): UserError {
  return new UserError(
    `--for=main-exit cannot be used with a ${kind}: only its controller knows which exit is the last`,
    {
      nextStep: 'Leave it out, and make a proxy a native sidecar.',
    },
  );
}
