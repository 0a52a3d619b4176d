import { conform, type InputVariable } from '../../config/index.js';
import { collecting } from '../../diag/index.js';
import type { Plan } from '../../plan/plan.js';
import { entriesOf, isSensitive, itemsOf } from '../diff/pairs.js';
import { brief } from './differences.js';
import type { Route } from './uses.js';

/** One line of an explanation, and the lines that explain it in turn. */
export interface Cause {
  readonly text: string;
  /** What the variable that `text` names is set to. */
  readonly value?: string;
  readonly because?: readonly Cause[];
}

/** A variable that feeds a secret is one too, whether or not it is declared so. */
export function withoutValues(causes: readonly Cause[]): Cause[] {
  return causes.map(({ text, because }) => ({ text, because: because && withoutValues(because) }));
}

/** The part of a root module's variable that `route` leads to. */
export function rootVariable(plan: Plan, variable: InputVariable, route: Route): Cause {
  let text = `var.${variable.name}`;
  const given = variable.sensitive ? undefined : plan.variables.get(variable.name);
  let value = given && collecting([], () => conform(given, variable, 'Invalid value for variable', text));
  for (const step of route) {
    if (step === undefined || isSensitive(value)) break;
    const part = typeof step === 'number' ? itemsOf(value)[step] : entriesOf(value).get(step);
    if (!part) break;
    [value, text] = [part, typeof step === 'number' ? `${text}[${step}]` : `${text}.${step}`];
  }
  return { text, value: value && brief(value) };
}
