import { compareInstances, formatInstance, formatModule, formatProvider, formatResource } from '../addr/index.js';
import { addTo, getOrCreate } from '../base/collections.js';
import { FILE_VERSION } from '../base/version.js';
import { compareStrings, LimitError, stringifyJson, typeToJson, valueToJson } from '../value/index.js';
import { formatChecks } from './checks.js';
import { checkLength, enclosed, indented, oneLine, quoted } from './layout.js';
import { failTooLarge, inMib, MAX_STATE_BYTES } from './limits.js';
import type { State, StoredInstance, StoredObject, StoredOutput, UnknownFields } from './model.js';
import { formatPaths } from './paths.js';
import { FORMAT_VERSION } from './read.js';
import { formatRoster, ROSTER_FIELD } from './roster.js';

/** How many levels into the file each part lies. */
const RESOURCE = 2;
const OBJECT = 4;

// A snapshot lays out only what changed since the last one.
const instanceTexts = new WeakMap<StoredInstance, readonly string[]>();
const dependencyTexts = new WeakMap<readonly string[], string>();

function member(name: string, json: string | number | false | undefined): string | undefined {
  return json === undefined || json === false ? undefined : `"${name}": ${json}`;
}

function unknownMembers(fields: UnknownFields | undefined, depth: number): string[] {
  return fields ? [...fields].map(([name, json]) => `${quoted(name)}: ${indented(json, depth + 1)}`) : [];
}

function byName<T>(entries: Iterable<[string, T]>): [string, T][] {
  return [...entries].sort(([a], [b]) => compareStrings(a, b));
}

function dependenciesText(dependencies: readonly string[]): string {
  return getOrCreate(dependencyTexts, dependencies, () =>
    JSON.stringify(dependencies, null, 2).replaceAll('\n', `\n${'  '.repeat(OBJECT + 1)}`),
  );
}

function objectText({ addr: { key }, provider }: StoredInstance, object: StoredObject, deposed?: string): string {
  const nested = (json: string | undefined): string | undefined => json && indented(json, OBJECT + 1);
  const flat = object.attributes === undefined && object.flatAttributes;
  const members = [
    member('index_key', typeof key === 'string' ? quoted(key) : key),
    member('status', object.tainted && '"tainted"'),
    member('deposed', deposed && quoted(deposed)),
    member('provider', provider.key !== undefined && quoted(formatProvider(provider))),
    member('schema_version', object.schemaVersion),
    member('attributes', nested(object.attributes)),
    member('attributes_flat', flat && nested(stringifyJson(new Map(byName(flat))))),
    member('sensitive_attributes', nested(formatPaths(object.sensitivePaths))),
    member('identity_schema_version', object.identitySchemaVersion ?? 0),
    member('identity', nested(object.identity)),
    member('private', object.private ? quoted(object.private) : undefined),
    member('dependencies', object.dependencies.length > 0 && dependenciesText(object.dependencies)),
    member('create_before_destroy', object.createBeforeDestroy && 'true'),
    member('skip_destroy', object.skipDestroy && 'true'),
    member('ordo_applied', nested(object.applied)),
    member('ordo_unfinished', object.unfinished && quoted(object.unfinished)),
    member('ordo_replace', object.owed && nested(stringifyJson(object.owed))),
    ...unknownMembers(object.unknownFields, OBJECT),
  ];
  return enclosed('{}', members, OBJECT);
}

/** For a `catch` around laying something out. */
function refuse(caught: unknown, subject: string): never {
  // The second is Node's own refusal to make so long a string.
  const tooLong = caught instanceof RangeError && /string length/.test(caught.message);
  if (!(caught instanceof LimitError) && !tooLong) throw caught;
  const outcome = tooLong ? `take more than ${inMib(MAX_STATE_BYTES)}` : caught.message;
  return failTooLarge(
    `Laid out as a state file, ${subject} would ${outcome}. ordo could not read that back, so it wrote nothing.`,
  );
}

function objectTexts(instance: StoredInstance): readonly string[] {
  let texts = instanceTexts.get(instance);
  if (!texts) {
    try {
      const deposed = byName(instance.deposed ?? []).map(([key, object]) => objectText(instance, object, key));
      texts = instance.current ? [objectText(instance, instance.current), ...deposed] : deposed;
    } catch (caught) {
      refuse(caught, formatInstance(instance.addr));
    }
    instanceTexts.set(instance, texts);
  }
  return texts;
}

const bytesByInstance = new WeakMap<StoredInstance, number>();
/** The fields of a resource, but for its address. */
const RESOURCE_BYTES = 200;

/** What an instance takes in the file, at most. Its layout is kept for the next write. */
export function instanceBytes(instance: StoredInstance): number {
  let bytes = bytesByInstance.get(instance);
  if (bytes === undefined) {
    bytes = RESOURCE_BYTES + formatInstance(instance.addr).length;
    for (const text of objectTexts(instance)) bytes += text.length;
    // Counting the bytes of the whole text would copy the parts that it shares with other instances.
    for (const object of [instance.current, ...(instance.deposed?.values() ?? [])]) {
      if (object?.attributes) bytes += Buffer.byteLength(object.attributes) - object.attributes.length;
    }
    bytesByInstance.set(instance, bytes);
  }
  return bytes;
}

function resourceText(instances: readonly StoredInstance[], unknown?: UnknownFields): string {
  const { addr } = instances[0]!;
  // An instance of a provider with `for_each` is named by each object instead.
  const shared = instances.find(({ provider }) => provider.key === undefined)?.provider;
  const members = [
    member('module', addr.module.length > 0 && quoted(formatModule(addr.module))),
    member('mode', quoted(addr.mode)),
    member('type', quoted(addr.type)),
    member('name', quoted(addr.name)),
    member('provider', shared && quoted(formatProvider(shared))),
    member('instances', enclosed('[]', instances.flatMap(objectTexts), RESOURCE + 1)),
    ...unknownMembers(unknown, RESOURCE),
  ];
  return enclosed('{}', members, RESOURCE);
}

/** A file orders modules by the text of their addresses, where a listing orders them by depth. */
function fileOrder({ addr: a }: StoredInstance, { addr: b }: StoredInstance): number {
  const [first, second] = [formatModule(a.module), formatModule(b.module)];
  return first === second ? compareInstances(a, b) : compareStrings(first, second);
}

function resourcesText(state: State): string {
  const resources = new Map<string, StoredInstance[]>();
  let length = 0;
  for (const instance of [...state.instances.values()].sort(fileOrder)) {
    // Stop before the rest is laid out, and fills the memory.
    for (const text of objectTexts(instance)) length += text.length;
    checkLength(length);
    const address = formatResource(instance.addr);
    addTo(resources, address, instance);
  }
  const texts = [...resources].map(([address, all]) => resourceText(all, state.resourceFields?.get(address)));
  return enclosed('[]', texts, 1);
}

function outputText({ value, sensitive, deprecated }: StoredOutput, unknown?: UnknownFields): string {
  const members = [
    member('value', indented(stringifyJson(valueToJson(value)), 3)),
    member('type', indented(stringifyJson(typeToJson(value.type)), 3)),
    member('sensitive', sensitive && 'true'),
    member('deprecated', deprecated && quoted(deprecated)),
    ...unknownMembers(unknown, 2),
  ];
  return enclosed('{}', members, 2);
}

/** The text of a state file, laid out as Terraform lays it out. It refuses a state that ordo could not read back. */
export function formatState(state: State): string {
  try {
    const text = stateText(state);
    // No character takes more than three bytes.
    if (3 * text.length > MAX_STATE_BYTES) checkLength(Buffer.byteLength(text));
    return text;
  } catch (caught) {
    return refuse(caught, 'the whole');
  }
}

function stateText(state: State): string {
  const roster = formatRoster(state.roster);
  const outputs = byName(state.outputs).map(
    ([name, output]) => `${quoted(name)}: ${outputText(output, state.outputFields?.get(name))}`,
  );
  const members = [
    member('version', FORMAT_VERSION),
    member('terraform_version', quoted(FILE_VERSION)),
    member('serial', state.serial),
    member('lineage', quoted(state.lineage)),
    member('outputs', enclosed('{}', outputs, 1)),
    member('resources', resourcesText(state)),
    member('check_results', indented(formatChecks(state.checks), 1)),
    member(ROSTER_FIELD, roster && indented(roster, 1)),
    ...unknownMembers(state.unknownFields, 0),
  ];
  return `${enclosed('{}', members, 0)}\n`;
}

/** One instance as an element of a state's `resources`, on one line. */
export function formatStoredInstance(instance: StoredInstance): string {
  return oneLine(resourceText([instance]));
}
