/** The map's value for the key, which `create` makes and the map keeps if it has none. */
export function memoize<Key, Value>(values: Map<Key, Value>, key: Key, create: () => Value): Value {
  const value = values.get(key) ?? create();
  values.set(key, value);
  return value;
}
