import type { Path, PathStep } from '../value/index.js';
import { Malformed, parsed, type Raw } from './scan.js';

interface StepJson {
  readonly type?: unknown;
  readonly value?: string | { readonly value?: unknown };
}

function stepOf(json: StepJson | null): PathStep | undefined {
  const value = json?.value;
  if (typeof value === 'string') return json?.type === 'get_attr' ? value : undefined;
  const key = value?.value;
  return json?.type === 'index' && (typeof key === 'string' || typeof key === 'number') ? { key } : undefined;
}

/** Reads `sensitive_attributes`. */
export function parsePaths(raw: Raw): Path[] {
  const invalid = (): never => {
    throw new Malformed('"sensitive_attributes" must be a list of attribute paths', raw.offset);
  };
  const listOf = (json: unknown): unknown[] => (Array.isArray(json) ? json : invalid());
  return listOf(parsed(raw)).map((path) => listOf(path ?? []).map((step) => stepOf(step as StepJson) ?? invalid()));
}

function stepJson(step: PathStep): object {
  if (typeof step === 'string') return { type: 'get_attr', value: step };
  return { type: 'index', value: { value: step.key, type: typeof step.key } };
}

export function formatPaths(paths: readonly Path[]): string {
  return JSON.stringify(paths.map((path) => path.map(stepJson)));
}
