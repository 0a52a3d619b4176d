// Rules, as read from their files.
import type { Target } from '../addr/index.js';
import type { Diagnostic, Range } from '../diag/index.js';
import type { Expr } from '../hcl/index.js';
import type { Value } from '../value/index.js';

/** Attribute names from an object inwards. Lists and sets on the way are passed through. */
export type Names = readonly string[];

/** The rule files of one pack or one module, which share locals and rule names. */
export interface Namespace {
  /** What its rules' names start with: `aws.`, `module.db.`, or nothing in the root module. */
  readonly prefix: string;
  /** It is a built-in pack, whose rules have only the rights that their evidence gives. */
  readonly builtIn: boolean;
  /** It is a pack that the user has added. Its rules have the rights of the user's own. */
  readonly shared?: boolean;
  /** Its rules see the objects in this module and below. The address has no keys; the root's and a pack's are empty. */
  readonly module: string;
  /** Throws `DiagnosticError`. */
  evaluate(expr: Expr, names?: Readonly<Record<string, Value>>, linked?: Linked): Value;
}

/** Answers `targets()` and `sources()`. Undefined if `object` is not one of the condition's objects. */
export type Linked = (end: 'targets' | 'sources', object: Value, link: string) => Value | undefined;

/** What shows a rule to be true for some of its types. */
export interface Evidence {
  readonly types: readonly string[];
  /** The API's docs, the provider's source, or a test against a real server. */
  readonly kind: 'docs' | 'code' | 'server';
  /** A URL, or the test's path. */
  readonly place: string;
  readonly says: string;
}

/** An `exempt` block. */
export interface Exemption {
  /** As the block's label names it. */
  readonly rule: string;
  readonly objects: readonly Target[];
  readonly reason: string;
  readonly range: Range;
}

export interface Common {
  /** With its namespace's prefix. */
  readonly name: string;
  readonly namespace: Namespace;
  readonly range: Range;
  readonly reason?: string;
  readonly source?: string;
  readonly evidence: readonly Evidence[];
  /** The full names of the rules that this one took over from. Disabling one of them disables it too. */
  readonly formerly: readonly string[];
  /** Absent if there are none. */
  readonly exemptions?: readonly Exemption[];
  /** The schemas of all that it can read are known, and have no attribute that takes a value of any shape. */
  readonly fixedShapes?: boolean;
  /** A pack's rule that could not be evaluated in this run. It only orders steps, as far as it still can. */
  readonly broken?: boolean;
}

/** Where a rule's values can meet. */
export interface Reach {
  /** An expression over `self`. */
  readonly scope?: Expr;
  readonly global: boolean;
}

/** One side of a link: an expression over the objects of one type. */
export interface End {
  readonly type: string;
  readonly expr: Expr;
  readonly reads: readonly Names[];
  /** The expression is just its one path. */
  readonly plain: boolean;
}

export interface Condition {
  readonly expr: Expr;
  readonly message?: Expr;
}

export interface Invariant extends Condition {
  /** False if it only orders steps, where an order exists. */
  readonly refuse: boolean;
}

export type Release = 'update' | 'detach' | 'replace';

export interface LinkRule extends Common, Reach {
  readonly kind: 'link';
  readonly from: readonly End[];
  readonly to: readonly End[];
  readonly where?: Expr;
  readonly holds?: { readonly release: readonly Release[]; readonly keep: number };
  readonly contained: boolean;
  /** Contents wait for their container's delete even when they are deleted for good. */
  readonly deletesLast: boolean;
  /** False if a source may name a target that does not exist yet. */
  readonly ordersCreates: boolean;
  readonly invariants: readonly Invariant[];
}

export interface ClaimRule extends Common, Reach {
  readonly kind: 'claim';
  readonly types: readonly string[];
  /** Each yields one key, or with `many` a list of keys. */
  readonly key: Expr;
  readonly many: boolean;
  /** With it, equal keys conflict only where these ranges overlap. */
  readonly span?: Expr;
  readonly where?: Expr;
  /** The key is held while the object exists, for each of its steps, or from its first step to its last. */
  readonly during: 'existence' | 'operation' | 'change';
  /** How many may hold the key at once. */
  readonly limit: number;
  /** False if objects may share a key, and it only orders those that hand one over; if a roll may give way; or if operations that overlap still succeed. */
  readonly refuse: boolean;
  readonly spare?: { readonly path: Names; readonly values: Expr };
}

export interface ChangeRule extends Common {
  readonly kind: 'change';
  readonly types: readonly string[];
  readonly condition: Condition;
  readonly otherwise: 'replace' | 'refuse';
  /** Any replacement of such an object loses data, whatever causes it. */
  readonly storesData: boolean;
}

export interface SettleRule extends Common {
  readonly kind: 'settle';
  readonly types: readonly string[];
  readonly actions: readonly ('create' | 'update' | 'delete')[];
  readonly onError: string;
  readonly timeoutMs: number;
}

/** Marks some of a type's objects: their delete is known to fail, or loses data. */
export interface MarkRule extends Common {
  readonly kind: 'protected' | 'stores_data';
  readonly types: readonly string[];
  readonly where?: Expr;
}

export type Rule = LinkRule | ClaimRule | ChangeRule | SettleRule | MarkRule;

/** What a file says that deleting an object of some type costs: its data, or nothing at all. */
export interface Trait {
  readonly kind: 'stores_data' | 'disposable';
  readonly type: string;
  readonly namespace: Namespace;
  readonly range: Range;
}

export interface RuleSet {
  /** The rules in force, narrowed to the types in use. */
  readonly rules: readonly Rule[];
  /** Those of the types in use. */
  readonly traits: readonly Trait[];
  /** Rules for types in use that are not in force, wholly or for one type. */
  readonly skipped: readonly { readonly name: string; readonly kind: Rule['kind']; readonly why: string }[];
  readonly warnings: readonly Diagnostic[];
}

export const NO_RULES: RuleSet = { rules: [], traits: [], skipped: [], warnings: [] };
