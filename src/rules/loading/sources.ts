import type { InstanceAddr } from '../../addr/index.js';
import type { SourceFile } from '../../diag/index.js';
import type { FunctionTable } from '../../lang/index.js';
import type { BlockSchema } from '../../schema/index.js';

/** The rule files, and what they are held against. */
export interface RuleSources {
  /** `module` is the address without keys; the root's is empty. */
  readonly files: readonly { readonly module: string; readonly file: SourceFile }[];
  /** The built-in packs of the providers in use. */
  readonly packs: readonly { readonly name: string; readonly file: SourceFile }[];
  /** Also of a provider that is not in use. */
  isBuiltInPack?(name: string): boolean;
  /** The packs that the user has added. */
  readonly shared?: readonly { readonly name: string; readonly files: readonly SourceFile[] }[];
  readonly functions: FunctionTable;
  /** The managed resource types in the configuration or the state. */
  readonly types: ReadonlySet<string>;
  /** The managed resources there; instance keys mean nothing. Without it, nothing is said of what matches none of them. */
  readonly resources?: readonly InstanceAddr[];
  /** The state was not read, so an exemption may name an object that `resources` lacks. */
  readonly withoutState?: boolean;
  /** Without it, types and attributes are not checked. */
  schemaOf?(type: string): BlockSchema | undefined;
  /** In place of schemas: the top-level attributes of some types, against which the user's rules are held. */
  readonly outlines?: ReadonlyMap<string, BlockSchema>;
}
