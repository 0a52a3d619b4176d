// Which attributes the configuration leaves to the provider. A JSON plan does not say, and it matters: a value that only
// the provider computed holds nothing.
//
// A module's role has `managed_policy_arns = var.policies`, which is null, and a separate attachment gives it a policy. The
// plan deletes the attachment and the policy, but still shows the policy among the role's values. Only evaluating the
// argument tells that from a role which would go on naming it. So the arguments that links read, and those that the plan
// leaves unknown, are evaluated, with the plan's variables and its values for all objects. What cannot be evaluated counts as set.
import { addTo } from '../base/collections.js';
import type { Config } from '../config/index.js';
import { diagnosticsOf } from '../diag/index.js';
import { blockOf } from '../engine/index.js';
import { CheckLog, instanceAt, type ModuleInstance, rootModule, type Setting } from '../eval/index.js';
import { type Block, type Body, type Expr, generatedType, namesIn, partialContent } from '../hcl/index.js';
import { dynamicBlock } from '../lang/index.js';
import { hasValueAt, type RuleSet } from '../rules/index.js';
import { childrenOf, numberValue, objectValue, stringValue, tupleValue, UNKNOWN, type Value } from '../value/index.js';
import type { PeerObject, PeerPlan } from './read-plan.js';

export interface PlannedConfig extends Pick<Setting, 'functions' | 'workspace' | 'cwd'> {
  readonly plan: PeerPlan;
  /** The configuration from which the plan was made. */
  readonly config: Config;
}

type Path = readonly string[];

/** By type: the attributes by which its objects may hold others. */
function holdingAttributes({ rules }: RuleSet): Map<string, Path[]> {
  const paths = new Map<string, Path[]>();
  for (const { type, reads } of rules.flatMap((rule) => (rule.kind === 'link' && rule.holds ? rule.from : [])))
    for (const path of reads.filter(({ length }) => length > 0)) addTo(paths, type, path);
  return paths;
}

type Evaluate = (expr: Expr) => Promise<Value>;

/** The plan does not say whether these wait for another object, or are the provider's to choose, as a name from a prefix is. */
function unknownAttributes({ after }: PeerObject): Path[] {
  return [...('entries' in after ? after.entries : [])].flatMap(([name, { kind }]) =>
    kind === 'unknown' ? [[name]] : [],
  );
}

/** A block's content, and how to evaluate what stands in it. */
interface Written {
  readonly body: Body;
  readonly evaluate: Evaluate;
}

/** A module binds no names of a caller's choice, so this evaluates `[for NAME in [BOUND] : EXPR][0]`. */
function binding(evaluate: Evaluate, valueName: string, bound: Value): Evaluate {
  return async (value) => {
    const { range } = value;
    const collection: Expr = { kind: 'literal', value: tupleValue([bound]), range };
    return childrenOf(await evaluate({ kind: 'for', valueName, collection, value, group: false, range }))[0] ?? UNKNOWN;
  };
}

/** The blocks that one stands for. Undefined if their number is unknown. */
async function expand(block: Block, evaluate: Evaluate): Promise<Written[] | undefined> {
  if (block.type !== 'dynamic') return [{ body: block.body, evaluate }];
  const { forEach, iterator, body } = dynamicBlock(block, { nesting: 'list' });
  const all = await evaluate(forEach);
  if (all.kind === 'unknown') return undefined;
  const names = 'entries' in all ? [...all.entries.keys()] : undefined;
  return childrenOf(all).map((value, i) => {
    const key = names ? stringValue(names[i]!) : all.kind === 'set' ? value : numberValue(i);
    return { body, evaluate: binding(evaluate, iterator, objectValue(Object.entries({ key, value }))) };
  });
}

async function isSet({ body, evaluate }: Written, [name, ...rest]: Path): Promise<boolean> {
  if (name === undefined) return true;
  const found = partialContent(body, { arguments: [name], blocks: { [name]: [], dynamic: ['type'] } });
  const argument = found.arguments.get(name);
  if (argument) {
    const value = await evaluate(argument.expr);
    // In JSON a nested block reads as an argument, and a `dynamic` block within it as one more attribute.
    const paths = [rest, ...rest.map((_, depth) => [...rest.slice(0, depth), 'dynamic'])];
    if (paths.some((path) => hasValueAt(value, path))) return true;
    // A value with no parts does not show that the part is left out.
    if (childrenOf(value).length === 0 && hasValueAt(value, [])) return true;
  }
  for (const block of found.blocks.filter((each) => generatedType(each) === name)) {
    const blocks = await expand(block, evaluate);
    if (!blocks) return true;
    for (const written of blocks) if (await isSet(written, rest)) return true;
  }
  return false;
}

async function comesOutEmpty(root: ModuleInstance, { addr }: PeerObject, path: Path): Promise<boolean> {
  const instance = await instanceAt(root, addr);
  if (!instance) return false;
  const { resource, module, symbols } = instance;
  return !(await isSet({ body: resource.body, evaluate: (expr) => module.evaluate(expr, symbols) }, path));
}

/** The configuration's values, with the plan's variables and its values for all objects. */
export function evaluatorOf({ config, plan, functions, workspace, cwd }: PlannedConfig): ModuleInstance {
  const objects = new Map(plan.objects.map((object) => [object.id, object]));
  return rootModule(config, {
    functions,
    workspace,
    cwd,
    phase: 'apply',
    checks: new CheckLog(),
    variable: (declared) => plan.variables.get(declared.name) ?? declared.default ?? UNKNOWN,
    callProvider: async () => UNKNOWN,
    async instance({ address }) {
      const object = objects.get(address);
      return (object?.action === 'delete' ? object.before : object?.after) ?? plan.data.get(address) ?? UNKNOWN;
    },
  });
}

/** By an object's id: the dotted paths of the holding or unknown attributes that its block does not set. It has no object whose block is gone. */
export async function unsetAttributes(
  planned: PlannedConfig,
  rules: RuleSet,
): Promise<Map<string, ReadonlySet<string>>> {
  const { config, plan } = planned;
  const unset = new Map<string, Set<string>>();
  if (!plan.objects.some(({ action }) => action === 'delete' || action === 'replace')) return unset;
  const holding = holdingAttributes(rules);
  const root = evaluatorOf(planned);
  for (const object of plan.objects) {
    const paths = [...(holding.get(object.addr.type) ?? []), ...unknownAttributes(object)];
    const block = blockOf(config, object.addr);
    if (paths.length === 0 || !block) continue;
    const written = namesIn(block.body);
    const found = new Set<string>();
    for (const path of new Map(paths.map((each) => [each.join('.'), each])).values()) {
      const isEmpty = () => comesOutEmpty(root, object, path).catch((caught) => void diagnosticsOf(caught));
      if (!written.includes(path[0]!) || (await isEmpty())) found.add(path.join('.'));
    }
    unset.set(object.id, found);
  }
  return unset;
}
