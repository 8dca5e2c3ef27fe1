import type { Json } from '../resources.ts';

export type Filter = (object: Json) => boolean;

/** The filter of a list or watch: its namespace, `labelSelector` and `fieldSelector`. */
export function filterOf(namespace: string | undefined, query: URLSearchParams): Filter {
  const filters = [
    ...terms(query.get('labelSelector')).map((term) => matcher(term, (object, key) => object.metadata.labels?.[key])),
    ...terms(query.get('fieldSelector')).map((term) => matcher(term, field)),
  ];
  return (object) =>
    (!namespace || object.metadata.namespace === namespace) && filters.every((passes) => passes(object));
}

const terms = (selector: string | null): string[] => selector?.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];

const field = (object: Json, path: string): string =>
  path.split('.').reduce((value, key) => value?.[key], object) ?? '';

function matcher(term: string, read: (object: Json, key: string) => string | undefined): Filter {
  const [, not, key = '', operator, operand = ''] =
    /^\s*(!?)([^\s!=]+)\s*(==?|!=|in|notin)?\s*\(?([^)]*)/.exec(term) ?? [];
  if (!operator) return (object) => (read(object, key) === undefined) === Boolean(not);
  const values = new Set<string | undefined>(operand.split(',').map((value) => value.trim()));
  const isNegated = operator === '!=' || operator === 'notin';
  return (object) => values.has(read(object, key)) !== isNegated;
}
