import { posix } from 'node:path';
import { parseDuration } from '../../support/duration.ts';
import { UserError } from '../../support/errors.ts';
import { isObjectName } from '../names.ts';

const MAX_INT32 = 2 ** 31 - 1;
const LABEL_PATTERN = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;

export function ifGiven<T>(text: string | undefined, parse: (text: string) => T): T | undefined {
  return text === undefined ? undefined : parse(text);
}

export function badValue(flag: string, text: string, problem: string, nextStep: string): UserError {
  return new UserError(`--${flag} "${text}" ${problem}`, { nextStep });
}

export function parseCount(text: string, flag: string, min: number, max = MAX_INT32): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  const range = max === MAX_INT32 && !(Number(text) > max) ? `${min} or more` : `${min} to ${max}`;
  throw badValue(flag, text, 'is not a valid number', `Give a whole number, ${range}.`);
}

/** Rounds up, because 0 means no limit. */
export function parseSeconds(text: string, flag: string): number {
  const seconds = Math.ceil(parseDuration(text, flag) / 1000);
  if (seconds > MAX_INT32) throw badValue(flag, text, 'is longer than Kubernetes allows', 'Give 0 for no limit.');
  return seconds;
}

export function parseObjectName(text: string, flag: string): string {
  if (isObjectName(text)) return text;
  throw badValue(flag, text, 'is not a valid name', 'Names have lower-case letters, digits, "-" and ".".');
}

export function parseContainerPath(text: string, flag: string): string {
  if (text.startsWith('/')) return posix.resolve(text);
  throw badValue(flag, text, 'is not an absolute path', 'Give the path in the container, starting with "/".');
}

export function parsePair(text: string, flag: string): [key: string, value: string] {
  const at = text.indexOf('=');
  if (at < 1) throw badValue(flag, text, 'is not a key and a value', 'Write it as KEY=VALUE.');
  return [text.slice(0, at), text.slice(at + 1)];
}

/** The key of a label, an annotation, a taint or a resource. */
export function parseKey(key: string, flag: string): string {
  const at = key.lastIndexOf('/');
  // Only in an annotation may the domain have capitals.
  const domain = flag === 'annotation' ? key.slice(0, at).toLowerCase() : key.slice(0, at);
  if (LABEL_PATTERN.test(key.slice(at + 1)) && (at < 0 || isObjectName(domain))) return key;
  throw badValue(
    flag,
    key,
    'is not a valid key',
    'Use up to 63 letters, digits, "-", "_" and ".", after any lower-case DOMAIN/.',
  );
}

export function parseLabelValue(value: string, flag: string): string {
  if (value === '' || LABEL_PATTERN.test(value)) return value;
  const nextStep = 'Use up to 63 letters, digits, "-", "_" and ".", and start and end with a letter or digit.';
  throw badValue(flag, value, 'cannot be the value of a label', nextStep);
}

export const splitPairs = (text: string): string[] => text.split(/,(?=[^,]*=)/);

/** Repeated flags, each of which may hold `a=1,b=2` as in kubectl. */
export function parsePairs(
  texts: readonly string[],
  flag: string,
  parseValue: (value: string, key: string) => string,
): Record<string, string> {
  const pairs = texts.flatMap(splitPairs).map((text) => parsePair(text, flag));
  return Object.fromEntries(pairs.map(([key, value]) => [parseKey(key, flag), parseValue(value, key)]));
}

const KIND_PATTERNS = {
  Job: /^jobs?(\.batch)?$/,
  CronJob: /^(cronjobs?(\.batch)?|cj)$/,
  Secret: /^secrets?$/,
  ConfigMap: /^(configmaps?|cm)$/,
  PVC: /^(pvc|persistentvolumeclaims?)$/,
};

/** `secret/NAME` and the like, in any of kubectl's spellings. */
export function parseReference<Kind extends keyof typeof KIND_PATTERNS>(
  text: string,
  flag: string,
  kinds: readonly Kind[],
): { kind: Kind; name: string } {
  const [, prefix = '', name = ''] = /^([^/]*)\/(.+)$/s.exec(text) ?? [];
  const kind = kinds.find((candidate) => KIND_PATTERNS[candidate].test(prefix.toLowerCase()));
  if (kind) return { kind, name: parseObjectName(name, flag) };
  const forms = kinds.map((candidate) => `${candidate.toLowerCase()}/NAME`).join(' or ');
  throw badValue(flag, text, 'is not a supported KIND/NAME', `Write it as ${forms}.`);
}
