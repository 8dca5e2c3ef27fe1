import { randomInt } from 'node:crypto';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { UserError } from '../support/errors.ts';
import type { DraftJob } from './draft.ts';

const MAX_LABEL = 63;
const MAX_NAME = 253;
/** Leaves room for the random part, a sweep's suffix and an index. */
const MAX_PREFIX = 45;
/** Kubernetes' own alphabet for generated names, which spells no words. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

export const NAME_RULE = 'Use lower-case letters, digits and "-", and start and end with a letter or digit.';

export function isObjectName(name: string): boolean {
  return name.length <= MAX_NAME && name.split('.').every((part) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(part));
}

/** Does what the server does with `generateName`. If the server chose the name, a lost reply would leave it unknown. */
export function withRandomSuffix(prefix: string): string {
  const letters = Array.from({ length: 5 }, () => ALPHABET.charAt(randomInt(ALPHABET.length)));
  return prefix.slice(0, MAX_PREFIX) + letters.join('');
}

/** A random name that starts with `hint`, and is also valid as a Service name and a hostname. */
export function randomName(hint: string): string {
  const words: string[] = hint.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  if (!/^[a-z]/.test(words[0] ?? '')) words.unshift('job');
  const stem = words.join('-').slice(0, MAX_PREFIX - 1);
  return withRandomSuffix(`${stem.replace(/-$/, '')}-`);
}

/** The name of a ConfigMap or Secret that kjob makes for a Job. */
export const ownedName = (job: string, purpose: string): string => `${job}-kjob-${purpose}`;

export const ownerOfName = (name: string): string | undefined =>
  /^(.+)-kjob-(?:env|upload-\d+|code-\w+-\d+)$/.exec(name)?.[1];

export function identityOf(object: Manifest): string {
  return `${object.kind} "${nameOf(object)}" of namespace "${namespaceOf(object)}"`;
}

export function checkNameSyntax(name: string): void {
  // With `--secret-env A=1 B=2`, the second secret is parsed as the name, so do not print its value.
  const [variable, value] = name.split('=');
  if (value !== undefined) {
    throw new UserError(`"${variable}=…" cannot be the name of a Job`, {
      nextStep: 'Give each variable an --env or --secret-env of its own.',
    });
  }
  if (name.length > MAX_NAME) throw tooLong(name, MAX_LABEL);
  if (isObjectName(name)) return;
  throw new UserError(`"${name}" cannot be the name of a Job`, { nextStep: NAME_RULE });
}

/** The server checks most of this too, but by then earlier Jobs of the same run would already exist. */
export function checkJobName(job: DraftJob): void {
  const name = nameOf(job);
  checkNameSyntax(name);
  // The name becomes a label value, unless the Job has a manual selector.
  if (name.length > MAX_LABEL && !job.spec.manualSelector) throw tooLong(name, MAX_LABEL);
  if (job.spec.completionMode !== 'Indexed') return;

  const hostname = `${name}-${Math.max(0, (job.spec.completions ?? 1) - 1)}`;
  if (name.includes('.') || hostname.length > MAX_LABEL) {
    throw new UserError(`the name "${name}" would give a pod the invalid hostname "${hostname}"`, {
      nextStep: `Choose a name without dots that leaves the hostname at most ${MAX_LABEL} characters.`,
    });
  }
}

function tooLong(name: string, max: number): UserError {
  return new UserError(`the name "${name}" has ${name.length} characters, and the limit for a Job is ${max}`, {
    nextStep: 'Choose a shorter name.',
  });
}
