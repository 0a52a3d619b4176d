// What a kind of constraint is. Planning, `ordo check` and the check before a step all run the list in all.ts.
import type { ObjectSteps, Steps } from '../baseline/steps.js';
import { type Problem, stepName } from '../explain/reasons.js';
import type { Facts } from '../facts.js';
import type { Escape, Graph } from '../graph/graph.js';
import type { Releases } from '../holds/release.js';
import type { OrderObject } from '../input.js';
import type { Repairs } from '../repairs.js';
import type { RuleReason, ScheduledRoll, ScheduledTurn } from '../schedule.js';

/** All parts are optional, and must change nothing but the draft and the findings. */
export interface Constraint {
  /** Judges the changes themselves, whatever their order. It runs once, before the search. */
  review?(facts: Facts, findings: Findings): void;
  /** Says which steps must come before which. It runs for each draft that the search tries. */
  order?(draft: Draft, findings: Findings): void;
  /** Guesses, with no rule. It runs once, on the draft that keeps every rule, so it can cause no repair and no refusal. */
  infer?(draft: Draft, findings: Inferences): void;
  /** Says which steps may not run together. It runs once, on the finished draft, which has the steps that check too. */
  exclude?(draft: Draft): Exclusion[];
}

/** An inferred order. It gives way to rules, to fixed orders and to stronger guesses. */
export interface Guess {
  readonly from: number;
  readonly to: number;
  readonly reason: RuleReason;
  readonly strength: 'strong' | 'fair' | 'weak' | 'faint';
}

/** An object that the plan keeps, and that may be gone or changed once its `causes` are deleted. */
export interface Suspicion {
  readonly object: OrderObject;
  readonly causes: readonly ObjectSteps[];
  /** Most suspicions are cleared by the order of the steps, so the words are made only on demand. */
  reason(): RuleReason;
  /** It may be the very same thing as one of them. */
  readonly isDouble?: boolean;
  /** Only its id can tell, once it has one. */
  readonly onlyIfSameId?: boolean;
  /** Whether it is worth a read, which costs little, but not a reviewer's time. */
  readonly isFarFetched?: () => boolean;
}

export interface Inferences {
  readonly guesses: Guess[];
  readonly suspicions: Suspicion[];
}

/** A rule that depends on values which are not known yet. It is checked again just before `step`. */
export interface Undecided {
  readonly rule: string;
  /** All that the check must see. */
  readonly objects: readonly string[];
  /** The default is the write of the first object. */
  readonly step?: number;
}

/** Steps that may run in any order, but only so many at a time. */
export interface Exclusion {
  readonly rule: string;
  readonly steps: ReadonlySet<number>;
  /** The default is 1. */
  readonly limit?: number;
  /** Steps that overlap succeed all the same, as when the provider retries them. */
  readonly isPreference?: boolean;
}

/** What constraints report, other than orders. */
export class Findings {
  /** Each refuses the plan. */
  readonly problems: Problem[] = [];
  /** What a rule has against the plan, where it has no right to refuse it. */
  readonly warnings: RuleReason[] = [];
  readonly undecided: Undecided[] = [];
  readonly rolls: ScheduledRoll[] = [];
  readonly loneTurns: ScheduledTurn[] = [];
  /** By id, the objects for the planner to replace. Only `review` may ask, and "no harm" has the last word. */
  readonly replacements = new Map<string, RuleReason>();
}

/** One try at a schedule: the steps and their default order, under one set of repairs. */
export class Draft {
  constructor(
    readonly facts: Facts,
    readonly graph: Graph,
    readonly steps: Steps,
    readonly releases: Releases,
    readonly repairs: Repairs,
  ) {}

  /**
   * `first` must end before `then` starts, even against a reference or `depends_on`, unless that order is fixed. If it cannot
   * be, the search tries `how`, or else the plan is refused.
   */
  require(first: number, then: number, reason: RuleReason, how?: Escape): void {
    this.graph.addRuleArc(first, then, reason, how);
  }

  /** As `require`, but it gives way wherever it cannot be kept. */
  prefer(first: number, then: number, reason: RuleReason): void {
    // The numbers of steps differ from one draft to the next, and their names do not.
    const id = [reason.rule, stepName(this.graph.step(first)), stepName(this.graph.step(then))].join('\n');
    if (!this.repairs.retreat('drop-preference', id))
      this.require(first, then, reason, { kind: 'drop-preference', id });
  }
}
