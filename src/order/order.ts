import { error } from '../diag/index.js';
import { compact } from './compact.js';
import { defaultOrder } from './defaults.js';
import type { OrderInput, OrderResult } from './input.js';

export function order(input: OrderInput): OrderResult {
  const { graph, cycle } = defaultOrder(input.objects, input.graph);
  if (cycle) return { kind: 'refusal', diagnostics: [error('Cycle')] };
  return { kind: 'schedule', schedule: { ...compact(graph), decisions: [] }, warnings: [] };
}
