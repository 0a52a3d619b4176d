import type { Diagnostic } from '../diag/index.js';
import type { RuleSet, Subject } from '../rules/index.js';
import type { Value } from '../value/index.js';
import type { Override, RuleReason, Schedule } from './schedule.js';

export interface OrderObject extends Subject {
  /** Declared, spread from a dependent, or stored in the state. */
  readonly createBeforeDestroy: boolean;
  readonly preventDestroy: boolean;
  /** Transitive, by the configuration, spelled as in a state. Instances of one block share the array. */
  readonly dependencies: readonly string[];
  /** Absent for a new object. */
  readonly storedDependencies?: readonly string[];
  /** It has a postcondition or a provisioner, so no reference to it or from it may be overturned. */
  readonly pinned: boolean;
  /** Left out by `-target` or `-exclude`. Its action is `no-op`. */
  readonly excluded?: boolean;
}

/**
 * Who refers to whom in the configuration. A key is an instance's address, or names something that references pass
 * through: a local, a variable, an output, a provider configuration, all instances of a resource or of a module.
 * A key that is no object with a step is passed through too. A provider configuration's key is its `providerConfigId`.
 */
export type ReferenceGraph = ReadonlyMap<string, ReferenceNode>;

export interface ReferenceNode {
  readonly needs: readonly string[];
  /** A provider configuration or an ephemeral resource: no order that passes through it may be overturned. */
  readonly firm?: boolean;
}

/** What `order` asks of the planner. It is asked again, from the start, with the answers. */
export type Request =
  // The object comes back with the action `replace`, and what depends on it is planned again.
  | { readonly kind: 'replace'; readonly object: string; readonly reason: RuleReason }
  // Is the object's configuration with these overrides an update in place, and is the rest of the way one too?
  | {
      readonly kind: 'interim';
      readonly key: string;
      readonly object: string;
      readonly overrides: readonly Override[];
    };

export interface Answers {
  /** The replacements granted so far, by object. */
  readonly replaced: ReadonlyMap<string, RuleReason>;
  /** By the request's key: the planned value in between, or null if the provider cannot do it in place. */
  readonly interims: ReadonlyMap<string, Value | null>;
}

export interface OrderInput {
  readonly objects: readonly OrderObject[];
  readonly graph: ReferenceGraph;
  readonly rules: RuleSet;
  readonly mode: 'on' | 'order-only' | 'off';
  readonly answers: Answers;
}

export type OrderResult =
  | { readonly kind: 'schedule'; readonly schedule: Schedule; readonly warnings: readonly Diagnostic[] }
  | { readonly kind: 'requests'; readonly requests: readonly Request[] }
  | { readonly kind: 'refusal'; readonly diagnostics: readonly Diagnostic[] };
