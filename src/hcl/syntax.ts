import type { Range } from '../diag/index.js';
import type { Value } from '../value/index.js';

/** An attribute name, or an index that is written as a literal. */
export type Step =
  | { readonly kind: 'attribute'; readonly name: string; readonly range: Range }
  | { readonly kind: 'index'; readonly key: Value; readonly range: Range };

/** What may follow a splat, and is applied to each element. */
export type Access =
  | Step
  | { readonly kind: 'computed'; readonly key: Expr; readonly range: Range }
  | { readonly kind: 'splat'; readonly each: readonly Access[]; readonly range: Range };

/** A name and the literal steps that follow it, such as `aws_subnet.a[0].id`. */
export interface Variable {
  readonly kind: 'variable';
  readonly name: string;
  readonly steps: readonly Step[];
  readonly range: Range;
}

export type Operator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%';

export interface Operation {
  readonly operator: Operator;
  readonly operand: Expr;
}

export interface ObjectItem {
  /** A bare name as a key is a string literal. */
  readonly key: Expr;
  readonly value: Expr;
  /** The key is like `a.b`, without quotes or parentheses: it can be read as an address, but not evaluated. */
  readonly ambiguous?: boolean;
}

/** Parentheses leave no node, and a quoted string without sequences is a literal. */
export type Expr =
  | Variable
  | ({ readonly range: Range } & (
      | { readonly kind: 'literal'; readonly value: Value }
      | { readonly kind: 'traversal'; readonly source: Expr; readonly steps: readonly Step[] }
      | { readonly kind: 'index'; readonly source: Expr; readonly key: Expr }
      | { readonly kind: 'splat'; readonly source: Expr; readonly each: readonly Access[] }
      | { readonly kind: 'tuple'; readonly items: readonly Expr[] }
      | { readonly kind: 'object'; readonly items: readonly ObjectItem[] }
      | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expr[]; readonly expand: boolean }
      | { readonly kind: 'unary'; readonly operator: '-' | '!'; readonly operand: Expr }
      // Applied from left to right. A list, so that a long chain is not a deep tree.
      | { readonly kind: 'binary'; readonly first: Expr; readonly rest: readonly Operation[] }
      | { readonly kind: 'conditional'; readonly condition: Expr; readonly whenTrue: Expr; readonly whenFalse: Expr }
      | {
          readonly kind: 'for';
          readonly keyName?: string;
          readonly valueName: string;
          readonly collection: Expr;
          /** Present if the result is an object. */
          readonly key?: Expr;
          readonly value: Expr;
          readonly condition?: Expr;
          readonly group: boolean;
        }
      | { readonly kind: 'template'; readonly parts: readonly Expr[] }
      // `"${x}"`, which keeps the type of x.
      | { readonly kind: 'wrapped'; readonly inner: Expr }
      // `%{ for }`: the strings that `items` yields, joined.
      | { readonly kind: 'join'; readonly items: Expr }
      // A string in JSON: a template, a reference or plain text, as its reader expects.
      | { readonly kind: 'json'; readonly text: string }
    ));

export type ExprOf<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

export interface Argument {
  readonly name: string;
  readonly expr: Expr;
  /** From the name to the end of the value. */
  readonly range: Range;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  /** The header: the type and the labels. */
  readonly range: Range;
}

export interface NativeBody {
  readonly kind: 'native';
  readonly arguments: ReadonlyMap<string, Argument>;
  readonly blocks: readonly Block[];
  readonly range: Range;
}

/**
 * Read one with `content`: in JSON, only the reader's expectations tell a block from an argument.
 * `range` is where something missing is reported: the opening brace, or the start of the file.
 */
export type Body =
  | NativeBody
  | { readonly kind: 'json'; readonly members: readonly Argument[]; readonly range: Range }
  | { readonly kind: 'merged'; readonly base: Body; readonly override: Body; readonly range: Range };
