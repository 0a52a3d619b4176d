import type { SourceFile } from '../diag/index.js';
import type { FunctionTable } from '../lang/function.js';
import type { BlockSchema } from '../schema/index.js';
import { NO_RULES, type RuleSet } from './model.js';

export interface RuleSources {
  /** `module` is the address without keys; the root's is empty. */
  readonly files: readonly { readonly module: string; readonly file: SourceFile }[];
  readonly packs: readonly { readonly name: string; readonly file: SourceFile }[];
  readonly functions: FunctionTable;
  /** The managed resource types in the configuration or the state. */
  readonly types: ReadonlySet<string>;
  /** Without it, types and attributes are not checked. */
  schemaOf?(type: string): BlockSchema | undefined;
}

/** Throws `DiagnosticError`. */
export function loadRules(_sources: RuleSources): RuleSet {
  return NO_RULES;
}
