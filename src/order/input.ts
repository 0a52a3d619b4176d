// What `order` is given, and what it answers.
import {
  formatInstance,
  type InstanceAddr,
  objectId,
  type ProviderAddr,
  providerBlockId,
  providerConfigId,
} from '../addr/index.js';
import type { Diagnostic } from '../diag/index.js';
import type { Action, RuleSet, Subject } from '../rules/index.js';
import type { BlockSchema } from '../schema/index.js';
import { nullValue, type Value } from '../value/index.js';
import type { Override, RuleReason, Schedule } from './schedule.js';

export interface OrderObject extends Subject {
  /** Declared, spread from a dependent, or stored in the state. */
  readonly createBeforeDestroy: boolean;
  readonly preventDestroy: boolean;
  /** It has `destroy = false`. */
  readonly retained?: boolean;
  /** It is one half of a replacement under `destroy = false`. The half that is created has the steps of both. */
  readonly forgetsOld?: boolean;
  /** It has a postcondition or a provisioner, so no reference to it or from it may be overturned. */
  readonly keepsPlace: boolean;
  /** Its delete may run a provisioner or an action, which may need what it refers to. */
  readonly hasDeleteHook?: boolean;
  /** Left out by `-target` or `-exclude`. Its action is `no-op`. */
  readonly excluded?: boolean;
  /** It is `excluded` because a later stage plans it. What it holds is for deferred.ts to see to. */
  readonly deferred?: boolean;
  /** What the plan does to it under `-rules=off`. */
  readonly withoutRules: Action | 'excluded';
  /** `-replace` names its address. */
  readonly requested?: boolean;
  readonly tainted?: boolean;
  /** The state records that one of its conditions failed in the last run, or its provider says that it is down. */
  readonly failedCheck?: boolean;
  /** Its provider says that it is down. Unlike a failed condition, that is the news of the last refresh. */
  readonly unwell?: boolean;
  /** An earlier change to it failed or was cut short, and nothing shows that it is up. */
  readonly unfinished?: boolean;
  /** The plan creates it, but it is not new: it has vanished, or an earlier apply deleted it and stopped. */
  readonly missing?: boolean;
  /** The attributes by which its provider identifies it, if it says. */
  readonly identitySchema?: BlockSchema;
  /** It is deposed because a rule chose to create first, and not because of `create_before_destroy`. */
  readonly deposedByRule?: boolean;
  /** It was deposed, and the planner has made it the current object again. */
  readonly restored?: boolean;
  /** Its replacement is a copy of it. See constraints/copies.ts. */
  readonly copies?: boolean;
  /** The copy that an earlier apply made of it. One that has been `used` may hold data that this object lacks, and an `outdated` one may lack some. */
  readonly copy?: { readonly id: string; readonly status: 'unused' | 'used' | 'gone'; readonly outdated?: boolean };
  /** The attributes that a `change` rule reads, as they were when the configuration was last applied. */
  readonly applied?: ReadonlyMap<string, Value>;
}

/** A deposed object shares it with the current one. */
export function addressOf({ id, addr, deposed }: Pick<Subject, 'id' | 'addr' | 'deposed'>): string {
  return deposed === undefined ? id : formatInstance(addr);
}

/** What happens at the object's address. For a roll, a member whose old object is forgotten is replaced like any other. */
export function actionAtAddress({ action, forgetsOld }: OrderObject): Action {
  return action === 'create' && forgetsOld ? 'replace' : action;
}

/** The id of the half that is forgotten, in a replacement under `destroy = false`. */
export function keptHalfOf(id: string): { id: string; deposed: string } {
  return { id: objectId(id, 'kept'), deposed: 'kept' };
}

/**
 * To rules, a replacement that forgets the old object is two objects: one that is created, and one that stays as it is. So
 * nothing has to let go of the old one, its container must not be deleted, and its name is still taken.
 */
export function halvesOf(object: OrderObject): OrderObject[] {
  const nothing = nullValue(object.before.type);
  const created = { action: 'create', withoutRules: 'create', before: nothing, storedDependencies: undefined } as const;
  const kept = { action: 'forget', withoutRules: 'forget', after: nothing, config: undefined } as const;
  return [
    { ...object, ...created, applied: undefined, forgetsOld: true },
    { ...object, ...kept, ...keptHalfOf(object.id), forgetsOld: true },
  ];
}

/** Where the user can take back the `destroy = false` of an object. */
export function retainingBlock({ retained }: OrderObject): string {
  return retained ? 'its lifecycle block' : 'a removed block';
}

/** The plan deletes or replaces it. */
export function isEnding({ action }: Pick<Subject, 'action'>): boolean {
  return action === 'delete' || action === 'replace';
}

/** The plan creates or replaces it. */
export function isNew({ action }: Pick<Subject, 'action'>): boolean {
  return action === 'create' || action === 'replace';
}

/** It is destroyed only because of rules. */
export function isExtra(object: OrderObject): boolean {
  return isEnding(object) && object.withoutRules !== 'delete' && object.withoutRules !== 'replace';
}

/** The default order deletes it only after its successor and its dependents are in place. */
export function deletesLast(object: OrderObject): boolean {
  return object.createBeforeDestroy || object.deposed !== undefined;
}

/**
 * Who refers to whom in the configuration. A key is an instance's address, or names something that references pass
 * through: a local, a variable, an output, a provider configuration, all instances of a resource or of a module.
 * A key that is no object with a step is passed through too. For a provider's key, see `providerNode`.
 */
export type ReferenceGraph = ReadonlyMap<string, ReferenceNode>;

/** An instance of a provider block with `for_each` has a key of its own only if it needs less than the whole block does. */
export function providerNode(graph: ReferenceGraph, provider: ProviderAddr): string {
  const own = providerConfigId(provider);
  return graph.has(own) ? own : providerBlockId(provider);
}

export interface ReferenceNode {
  readonly needs: readonly string[];
  /** Of an instance: keys that it is sure to use whole. Of a block that it only `needs`, it may use just one instance. */
  readonly certain?: readonly string[];
  /** A provider configuration or an ephemeral resource: no order that passes through it may be overturned. */
  readonly keepsPlace?: boolean;
}

/** What `order` asks of the planner. It is asked again, from the start, with the answers. */
export type Request =
  // The object comes back with the action `replace`, and what depends on it is planned again.
  | { readonly kind: 'replace'; readonly object: string; readonly reason: RuleReason }
  // The deposed object becomes the current one again, and the current one deposed, if the configuration fits it.
  | { readonly kind: 'restore'; readonly object: string }
  // Is the object's configuration with these overrides an update in place, and is the rest of the way one too?
  | {
      readonly kind: 'interim';
      readonly key: string;
      readonly object: string;
      readonly overrides: readonly Override[];
    };

export function replacementRequests(reasons: ReadonlyMap<string, RuleReason>): Request[] {
  return Array.from(reasons, ([object, reason]) => ({ kind: 'replace', object, reason }));
}

export interface Answers {
  /** The replacements granted so far, by object. */
  readonly replaced: ReadonlyMap<string, RuleReason>;
  /** By the request's key: the planned value in between, or null if the provider cannot do it in place. */
  readonly interims: ReadonlyMap<string, Value | null>;
  /** By object: the provider's error, where that is why an interim is null. */
  readonly failures: ReadonlyMap<string, string>;
  /** The deposed objects that the planner was asked to restore, whether it did or not. */
  readonly restored: ReadonlySet<string>;
}

export const NO_ANSWERS: Answers = {
  replaced: new Map(),
  interims: new Map(),
  failures: new Map(),
  restored: new Set(),
};

/** An object that the plan leaves out, and for want of which a member of a rolling group is or may be down. */
export interface Absence {
  readonly addr: InstanceAddr;
  /** The member's address. It may be the object's own. */
  readonly member: string;
  /** The member's groups, by `groupName`. */
  readonly groups: readonly string[];
  /** One that is `stranded` is there, but cannot follow its member, which the plan replaces. */
  readonly why: 'missing' | 'unwell' | 'unfinished' | 'unreadable' | 'stranded';
  /** It is left to a later stage, and not left out by targeting. */
  readonly deferred?: boolean;
}

export interface OrderInput {
  readonly objects: readonly OrderObject[];
  readonly absences?: readonly Absence[];
  /** Targeting is in effect, so an instance that does not exist yet may be missing from `objects`. */
  readonly partial?: boolean;
  readonly graph: ReferenceGraph;
  readonly rules: RuleSet;
  readonly mode: 'on' | 'order-only' | 'off';
  readonly answers: Answers;
}

export type OrderResult =
  | { readonly kind: 'schedule'; readonly schedule: Schedule; readonly warnings: readonly Diagnostic[] }
  | { readonly kind: 'requests'; readonly requests: readonly Request[] }
  | { readonly kind: 'refusal'; readonly diagnostics: readonly Diagnostic[] };
