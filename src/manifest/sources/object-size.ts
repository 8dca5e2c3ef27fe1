import { UserError } from '../../support/errors.ts';
import { formatCount } from '../../support/text.ts';

/** The API server's limit on a request's body. */
const MAX_TEXT_LENGTH = 3 * 2 ** 20;
const MAX_OBJECT_VALUES = 200_000;

/** Refuses an object that is too large, before anything copies or prints it. Aliases can make it larger than its file. */
export function checkObjectSize(object: unknown, origin: string): void {
  let [length, count] = [0, 0];
  const refuse = (what: string): never => {
    throw new UserError(`${origin}: the object has more than ${what}`, { nextStep: 'Put large data on a volume.' });
  };
  const visit = (value: unknown): void => {
    if (typeof value === 'string') length += value.length;
    if (length > MAX_TEXT_LENGTH) refuse("3 MiB of text, which is the API server's limit");
    if (++count > MAX_OBJECT_VALUES) refuse(`${formatCount(MAX_OBJECT_VALUES)} values`);
    if (Array.isArray(value)) return value.forEach(visit);
    if (typeof value !== 'object' || value === null) return;
    for (const key of Object.keys(value)) {
      length += key.length;
      visit((value as Record<string, unknown>)[key]);
    }
  };
  visit(object);
}
