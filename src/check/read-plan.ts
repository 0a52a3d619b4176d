// Reads what `terraform show -json PLAN` and `tofu show -json PLAN` print.
import { formatInstance, type InstanceAddr, objectId, type ProviderSource, parseInstance } from '../addr/index.js';
import { readSource } from '../config/index.js';
import { decodeText, diagnosticsOf, fail, positionOf, type SourceFile } from '../diag/index.js';
import type { Action } from '../rules/index.js';
import {
  impliedValue,
  type Json,
  JsonSyntaxError,
  objectValue,
  parseJson,
  SENSITIVE,
  tupleValue,
  UNKNOWN,
  type Value,
  ValueError,
  withMarks,
} from '../value/index.js';

export interface PeerObject {
  readonly id: string;
  readonly addr: InstanceAddr;
  readonly deposed?: string;
  readonly source: ProviderSource;
  readonly action: Action;
  readonly createFirst: boolean;
  /** For a replacement: the old object is only dropped from the state. */
  readonly forgetsOld?: boolean;
  readonly before: Value;
  readonly after: Value;
  readonly storedDependencies?: readonly string[];
  /** It is in the state, but targeting left it out of the plan. */
  readonly excluded?: boolean;
}

export interface PeerPlan {
  readonly objects: readonly PeerObject[];
  /** The data sources that were read, by address. */
  readonly data: ReadonlyMap<string, Value>;
  /** Of the root module. */
  readonly variables: ReadonlyMap<string, Value>;
  /** The addresses of the resource and module blocks that the root module had. */
  readonly blocks: readonly string[];
  /** It has all that a peer prints, and so was not written or cut down by another tool. */
  readonly isWhole: boolean;
}

/** The path of a file, or what it would hold. */
export type PlanSource = string | { readonly bytes: Uint8Array };

const ACTIONS = new Map<string, Action>([
  ...(['no-op', 'create', 'update', 'delete', 'read', 'forget'] as const).map((action) => [action, action] as const),
  ['delete,create', 'replace'],
  ['create,delete', 'replace'],
  ['forget,create', 'replace'],
  ['create,forget', 'replace'],
]);
const PIPED = 'The input';
const HOW = 'Make the file with "terraform show -json PLAN > PLAN.json", or the same with tofu.';

/** What makes a file no plan. */
class Malformed extends Error {}

function member(json: Json | undefined, key: string | number): Json | undefined {
  if (typeof key === 'number') return Array.isArray(json) ? json[key] : undefined;
  return json instanceof Map ? json.get(key) : undefined;
}

function list(json: Json | undefined, key: string): Json[] {
  const found = member(json, key) ?? [];
  if (!Array.isArray(found)) throw new Malformed(`"${key}" is not a list`);
  return found;
}

function text(json: Json | undefined, key: string): string | undefined {
  const found = member(json, key);
  return typeof found === 'string' ? found : undefined;
}

/** `unknown` and `sensitive` have the shape of the value, with `true` where it is so. */
function decode(json: Json | undefined, unknown: Json | undefined, sensitive: Json | undefined): Value {
  const marks = sensitive === true ? SENSITIVE : 0;
  const part = (key: string | number): Value => decode(member(json, key), member(unknown, key), member(sensitive, key));
  if (unknown === true) return withMarks(UNKNOWN, marks);
  if (Array.isArray(json)) return withMarks(tupleValue(json.map((_, i) => part(i))), marks);
  if (!(json instanceof Map)) return withMarks(impliedValue(json ?? null), marks);
  const keys = new Set([...json.keys(), ...(unknown instanceof Map ? unknown.keys() : [])]);
  return withMarks(objectValue([...keys].map((key) => [key, part(key)])), marks);
}

function identify(json: Json, deposedKey: string): Pick<PeerObject, 'id' | 'addr' | 'deposed' | 'source'> {
  const [address = '', source, deposed] = [text(json, 'address'), text(json, 'provider_name'), text(json, deposedKey)];
  const addr = parseInstance(address);
  if (!addr || !source) throw new Malformed('a resource has no valid address or provider');
  return { id: objectId(formatInstance(addr), deposed), addr, deposed, source: source.toLowerCase() };
}

function sideOf(change: Json | undefined, side: 'before' | 'after'): Value {
  return decode(member(change, side), member(change, `${side}_unknown`), member(change, `${side}_sensitive`));
}

function changeOf(json: Json): PeerObject {
  const change = member(json, 'change');
  const identity = identify(json, 'deposed');
  const actions = list(change, 'actions').join();
  const action = ACTIONS.get(actions);
  if (!action) throw new Malformed(`${identity.id} has the unknown actions "${actions}"`);
  return {
    ...identity,
    action,
    createFirst: actions.startsWith('create,'),
    forgetsOld: action === 'replace' && actions.includes('forget'),
    before: sideOf(change, 'before'),
    after: sideOf(change, 'after'),
  };
}

function priorResources(plan: Json): Json[] {
  const modules = [member(member(member(plan, 'prior_state'), 'values'), 'root_module')];
  for (const module of modules) for (const child of list(module, 'child_modules')) modules.push(child);
  return modules.flatMap((module) => list(module, 'resources'));
}

function variablesOf(plan: Json): Map<string, Value> {
  const all = member(plan, 'variables');
  const entries = all instanceof Map ? [...all] : [];
  return new Map(entries.map(([name, each]) => [name, decode(member(each, 'value'), undefined, undefined)]));
}

function blocksOf(plan: Json): string[] {
  const root = member(member(plan, 'configuration'), 'root_module');
  const calls = member(root, 'module_calls');
  return [
    ...list(root, 'resources').flatMap((resource) => text(resource, 'address') ?? []),
    ...Array.from(calls instanceof Map ? calls.keys() : [], (name) => `module.${name}`),
  ];
}

function planOf(plan: Json): PeerPlan {
  if (!text(plan, 'format_version') || !member(plan, 'planned_values')) {
    throw new Malformed(
      member(plan, 'values') || member(plan, 'lineage') ? 'it is a state' : 'it has no planned values',
    );
  }
  if (!text(plan, 'format_version')!.startsWith('1.')) throw new Malformed('its format version is not 1.x');
  if (member(plan, 'errored') === true) throw new Malformed('planning failed, so it is incomplete');
  const objects = new Map(
    list(plan, 'resource_changes')
      .map(changeOf)
      .map((object) => [object.id, object]),
  );
  const data = new Map<string, Value>();
  for (const resource of priorResources(plan)) {
    const identity = identify(resource, 'deposed_key');
    const stored = (): Value => decode(member(resource, 'values'), undefined, member(resource, 'sensitive_values'));
    if (identity.addr.mode !== 'managed') {
      data.set(identity.id, stored());
      continue;
    }
    const storedDependencies = list(resource, 'depends_on').filter((name) => typeof name === 'string');
    const left = (): PeerObject => {
      const value = stored();
      return { ...identity, action: 'no-op', createFirst: false, before: value, after: value, excluded: true };
    };
    objects.set(identity.id, { ...(objects.get(identity.id) ?? left()), storedDependencies });
  }
  const isWhole = ['terraform_version', 'configuration'].every((key) => member(plan, key) !== undefined);
  return { objects: [...objects.values()], data, variables: variablesOf(plan), blocks: blocksOf(plan), isWhole };
}

/** The place is given in words: a range would show the line, and a plan has secrets in it. */
function readJson(dir: string, source: PlanSource): Json {
  let file: SourceFile;
  try {
    file =
      typeof source === 'string' ? readSource(dir, source) : { name: PIPED, text: decodeText(source.bytes, PIPED) };
  } catch (caught) {
    const range = diagnosticsOf(caught)[0]?.range;
    if (!range) throw caught;
    const { line } = positionOf(range.file, range.start);
    throw new Malformed(`line ${line} is not UTF-8, so the file may be in Latin-1, or may be the saved plan itself`);
  }
  try {
    return parseJson(file.text);
  } catch (caught) {
    if (!(caught instanceof JsonSyntaxError)) throw caught;
    if (!file.text.trim()) throw new Malformed('it is empty');
    if (file.text.startsWith('{"@level":')) throw new Malformed('it is the log that "plan -json" prints');
    const { line, column } = positionOf(file, caught.offset);
    throw new Malformed(`it is not valid JSON on line ${line}, column ${column} (${caught.message})`);
  }
}

export function readPeerPlan(dir: string, source: PlanSource): PeerPlan {
  const name = typeof source === 'string' ? source : PIPED;
  try {
    return planOf(readJson(dir, source));
  } catch (caught) {
    if (!(caught instanceof Malformed || caught instanceof ValueError)) throw caught;
    return fail('Not a plan in JSON', `${name} cannot be checked: ${caught.message}. ${HOW}`);
  }
}
