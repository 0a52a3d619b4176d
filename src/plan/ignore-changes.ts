import { type BlockSchema, configFromState } from '../schema/index.js';
import { getPath, keyOf, mapValue, type Path, setPath, type Value } from '../value/index.js';

function restoreKey(config: Value, prior: Value, key: string): Value {
  if (config.kind === 'unknown' || config.type.kind !== 'map') return config;
  const entries = new Map(config.kind === 'map' ? config.entries : []);
  const earlier = prior.kind === 'map' ? prior.entries.get(key) : undefined;
  if (earlier) entries.set(key, earlier);
  else entries.delete(key);
  return config.kind === 'null' && entries.size === 0 ? config : mapValue(entries, config.type.element);
}

function restore(config: Value, prior: Value, path: Path): Value {
  const outer = path.slice(0, -1);
  const [holder, priorHolder] = [getPath(config, outer), getPath(prior, outer)];
  if (!holder || !priorHolder || holder.kind === 'unknown') return config;
  if (holder.type.kind === 'map')
    return setPath(config, outer, restoreKey(holder, priorHolder, String(keyOf(path.at(-1)!))));
  const earlier = getPath(prior, path);
  return earlier && getPath(config, path) ? setPath(config, path, earlier) : config;
}

/** The configuration, with the prior value wherever changes are ignored. Both are unmarked. */
export function ignoreChanges(
  block: BlockSchema,
  config: Value,
  prior: Value,
  ignored: readonly Path[] | 'all',
): Value {
  if (prior.kind === 'null') return config;
  if (ignored === 'all') return configFromState(block, prior);
  const configurable = ignored.filter(([name]) => {
    const attribute = block.attributes.get(name as string);
    return !attribute?.computed || attribute.optional;
  });
  return configurable.reduce((value, path) => restore(value, prior, path), config);
}

/** The old SDK may plan changes to ignored attributes all the same. */
export function ignoreInPlanned(planned: Value, prior: Value, ignored: readonly Path[] | 'all'): Value {
  if (prior.kind === 'null') return planned;
  return ignored === 'all' ? prior : ignored.reduce((value, path) => restore(value, prior, path), planned);
}
