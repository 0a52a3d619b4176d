/** What `cache` has for the key, made and kept if it has nothing yet. */
export function once<K, V>(cache: Map<K, V>, key: K, make: () => V): V {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}
