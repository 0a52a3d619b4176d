// Which references one part of a value is made from, as far as the syntax tells.

import type { Range } from '../../diag/index.js';
import {
  type Access,
  type Body,
  bodyVariables,
  childrenOf,
  type Expr,
  generatedType,
  type Variable,
  variablesOf,
} from '../../hcl/index.js';
import type { BlockSchema } from '../../schema/index.js';
import { toSafeInteger, type Value } from '../../value/index.js';
import { partsOf } from '../syntax.js';

/** A way into a value. An undefined step stands for every element. */
export type Route = readonly (string | number | undefined)[];

/** A reference, and the way on from the end of what it spells out. */
export interface Use {
  readonly variable: Variable;
  readonly route: Route;
}

/** These return their arguments' parts in the same places. */
const TRANSPARENT = new Set(['merge', 'tomap', 'tolist', 'try', 'coalesce', 'sensitive', 'nonsensitive']);

function stepOf(key: Value): Route[number] {
  return key.kind === 'string' ? key.value : key.kind === 'number' ? toSafeInteger(key.value) : undefined;
}

export function routeOf(accesses: readonly Access[]): Route {
  return accesses.map((each) =>
    each.kind === 'attribute' ? each.name : each.kind === 'index' ? stepOf(each.key) : undefined,
  );
}

function wholly(variables: readonly Variable[]): Use[] {
  return variables.map((variable) => ({ variable, route: [] }));
}

export function usesIn(expr: Expr, route: Route): Use[] {
  const [first, ...rest] = route;
  switch (expr.kind) {
    case 'variable':
      return [{ variable: expr, route }];
    case 'traversal':
      return usesIn(expr.source, [...routeOf(expr.steps), ...route]);
    case 'index':
      return [...usesIn(expr.source, [undefined, ...route]), ...usesIn(expr.key, [])];
    case 'splat':
      return [
        ...usesIn(expr.source, [undefined, ...routeOf(expr.each)]),
        ...childrenOf(expr)
          .slice(1)
          .flatMap((key) => usesIn(key, [])),
      ];
    case 'wrapped':
    case 'json':
      return childrenOf(expr).flatMap((inner) => usesIn(inner, route));
    case 'conditional':
      return [...usesIn(expr.condition, []), ...usesIn(expr.whenTrue, route), ...usesIn(expr.whenFalse, route)];
    case 'object':
      return expr.items.flatMap(({ key, value }) => {
        const other = first !== undefined && key.kind === 'literal' && stepOf(key.value) !== first;
        return other ? [] : [...usesIn(key, []), ...usesIn(value, rest)];
      });
    case 'tuple':
      return expr.items.flatMap((item, i) => (first === undefined || first === i ? usesIn(item, rest) : []));
    case 'call':
      return expr.args.flatMap((arg) => usesIn(arg, TRANSPARENT.has(expr.name) && !expr.expand ? route : []));
    default:
      return wholly(variablesOf(expr));
  }
}

interface Setting {
  readonly range: Range;
  readonly uses: Use[];
}

/** Goes into lists and objects that are written out, which may leave the part out. */
function settingWithin(expr: Expr, route: Route): Setting | undefined {
  const [first, ...rest] = route;
  let part: Expr | undefined;
  if (expr.kind === 'tuple' && typeof first === 'number') part = expr.items[first];
  else if (expr.kind === 'object' && first !== undefined && expr.items.every(({ key }) => key.kind === 'literal')) {
    part = expr.items.findLast(
      ({ key }) => key.kind === 'literal' && String(stepOf(key.value)) === String(first),
    )?.value;
  } else return { range: expr.range, uses: usesIn(expr, route) };
  return part && settingWithin(part, rest);
}

/** Where a block sets what `route` leads to, and from what. Undefined if it does not set it. */
export function settingIn(body: Body, schema: BlockSchema, route: Route): Setting | undefined {
  const [name, ...rest] = route;
  const parts = partsOf(body, schema);
  const argument = parts.arguments.get(String(name));
  if (argument) return settingWithin(argument.expr, rest);

  const blocks = parts.blocks.filter((block) => generatedType(block) === name);
  const nested = schema.blocks.get(String(name));
  const [only, another] = blocks;
  if (!only) return undefined;
  const inner = nested?.nesting === 'single' || nested?.nesting === 'group' ? rest : rest.slice(1);
  if (nested && !another && only.type !== 'dynamic' && inner.length > 0)
    return settingIn(only.body, nested.block, inner);
  return {
    range: only.range,
    uses: wholly(bodyVariables({ kind: 'native', arguments: new Map(), blocks, range: only.range })),
  };
}
