/** Reads a value of unknown type: the value with only the known fields, or undefined where its type is wrong. */
export type Shape<T> = (value: unknown) => T | undefined;
export type TypeOf<S> = S extends Shape<infer T> ? T : never;

const MAX_SHARED_TEXTS = 100;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const text: Shape<string> = (value) => (typeof value === 'string' ? value : undefined);
export const number: Shape<number> = (value) => (typeof value === 'number' ? value : undefined);
export const boolean: Shape<boolean> = (value) => (typeof value === 'boolean' ? value : undefined);

export const textMap: Shape<Record<string, string>> = (value) =>
  isRecord(value)
    ? Object.fromEntries(
        Object.entries(value).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
      )
    : undefined;

/** For text that may be long, and the same in thousands of objects. Recent equal values share one string. */
export function sharedText(): Shape<string> {
  const recent = new Map<string, string>();
  return (value) => {
    if (typeof value !== 'string') return undefined;
    if (recent.size >= MAX_SHARED_TEXTS) recent.clear();
    return recent.get(value) ?? (recent.set(value, value), value);
  };
}

/** String fields with these names, to spread into a `record`. */
export function texts<const Name extends string>(...names: Name[]): Record<Name, Shape<string>> {
  return Object.fromEntries(names.map((name) => [name, text])) as Record<Name, Shape<string>>;
}

export function listOf<T>(shape: Shape<T>): Shape<T[]> {
  return (value) => (Array.isArray(value) ? value.map(shape).filter((item) => item !== undefined) : undefined);
}

export function record<Fields extends Record<string, Shape<unknown>>>(
  fields: Fields,
): Shape<{ [Name in keyof Fields]?: TypeOf<Fields[Name]> }> {
  const entries = Object.entries(fields);
  return (value) => {
    if (!isRecord(value)) return undefined;
    const kept: Record<string, unknown> = {};
    for (const [name, shape] of entries) {
      const item = value[name] === undefined ? undefined : shape(value[name]);
      if (item !== undefined) kept[name] = item;
    }
    return kept as { [Name in keyof Fields]?: TypeOf<Fields[Name]> };
  };
}
