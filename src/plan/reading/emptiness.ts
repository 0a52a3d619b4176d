import { childrenOf, type Value } from '../../value/index.js';

/**
 * Whether a data source has found nothing, as a provider that swallows a refusal would say. What counts is what it has filled in,
 * but for the id: its collections if it has any, since other attributes often only echo a region or a project.
 */
export function looksEmpty(answer: Value, config: Value): boolean {
  if (answer.kind !== 'object' || config.kind !== 'object') return true;
  const filled = [...answer.entries].flatMap(([name, value]) => {
    const isGiven = config.entries.get(name)?.kind !== 'null';
    return name === 'id' || isGiven || value.kind === 'null' ? [] : value;
  });
  const collections = filled.filter((value) => 'items' in value || 'entries' in value);
  if (collections.length > 0) return collections.every((value) => childrenOf(value).length === 0);
  return filled.every((value) => 'value' in value && !value.value);
}
