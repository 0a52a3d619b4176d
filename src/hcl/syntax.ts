import type { Range } from '../diag/index.js';
import type { Value } from '../value/index.js';

/** An attribute name, or an index that is written as a literal. */
export type Step =
  | { readonly kind: 'attribute'; readonly name: string; readonly range: Range }
  | { readonly kind: 'index'; readonly key: Value; readonly range: Range };

/** A name and the literal steps that follow it, such as `aws_subnet.a[0].id`. */
export interface Variable {
  readonly kind: 'variable';
  readonly name: string;
  readonly steps: readonly Step[];
  readonly range: Range;
}

export type Expr =
  | Variable
  | ({ readonly range: Range } & (
      | { readonly kind: 'literal'; readonly value: Value }
      | { readonly kind: 'traversal'; readonly source: Expr; readonly steps: readonly Step[] }
      | { readonly kind: 'index'; readonly source: Expr; readonly key: Expr }
      | { readonly kind: 'tuple'; readonly items: readonly Expr[] }
      // A bare name as a key is a string literal.
      | { readonly kind: 'object'; readonly items: readonly { readonly key: Expr; readonly value: Expr }[] }
      | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expr[]; readonly expand: boolean }
    ));

export interface Argument {
  readonly name: string;
  readonly expr: Expr;
  readonly range: Range;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  /** The header: the type and the labels. */
  readonly range: Range;
}

/** Read one with `content`: in JSON, only the reader's expectations tell a block from an argument. */
export interface Body {
  readonly range: Range;
}
