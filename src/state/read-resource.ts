import {
  formatInstance,
  formatResource,
  type InstanceAddr,
  type ModulePath,
  objectId,
  type ProviderAddr,
  parseModule,
  parseProvider,
  TERRAFORM_REGISTRY,
} from '../addr/index.js';
import { getOrCreate } from '../base/collections.js';
import type { Path } from '../value/index.js';
import { Fields, isCount, isString, isStringList } from './fields.js';
import { objectOf, type StoredInstance, type StoredObject, type UnknownFields, withObject } from './model.js';
import { parsePaths } from './paths.js';
import { Malformed, parsed, type Raw, type Scanner } from './scan.js';

const NONE: readonly never[] = [];
const NAME = /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u;

/** Terraform 0.12 wrote `provider.aws.alias`. Later versions put such a provider in the namespace "-". */
function parseLegacyProvider(text: string): ProviderAddr | undefined {
  const found = /^(?:(module\..+)\.)?provider\.([\w-]+)(?:\.([\w-]+))?$/.exec(text);
  if (!found) return undefined;
  return { module: found[1] ?? '', source: `${TERRAFORM_REGISTRY}/-/${found[2]!.toLowerCase()}`, alias: found[3] };
}

function isKey(value: unknown): value is string | number {
  return isString(value) || isCount(value);
}

function isStringMap(value: unknown): value is Record<string, string> {
  return typeof value === 'object' && !Array.isArray(value) && Object.values(value as object).every(isString);
}

/** Reads the elements of `resources`. What repeats from one to the next is stored once: most of a large state does. */
export class ResourceReader {
  readonly instances = new Map<string, StoredInstance>();
  /** By the resource's address. */
  readonly unknownFields = new Map<string, UnknownFields>();
  private readonly modules = new Map<string, ModulePath>();
  private readonly providers = new Map<string, ProviderAddr>();
  private readonly paths = new Map<string, readonly Path[]>();
  private readonly dependencyLists = new Map<string, readonly string[]>();
  private readonly names = new Map<string, string>();

  read(scanner: Scanner): void {
    const objects: Fields[] = [];
    const readObjects = (): void => scanner.elements(() => objects.push(new Fields(scanner)));
    const fields = new Fields(scanner, new Map([['instances', readObjects]]));
    const resource = this.address(fields);
    const provider = this.provider(fields);
    for (const object of objects) this.add(resource, provider, object);
    // Old versions stored whether the resource has `count` or `for_each`. The keys say so, and may change.
    fields.raw('each');
    const unknown = fields.rest();
    if (unknown) this.unknownFields.set(formatResource(resource), unknown);
  }

  private address(fields: Fields): InstanceAddr {
    const path = fields.string('module') ?? '';
    const module = getOrCreate(
      this.modules,
      path,
      () => parseModule(path) ?? fields.fail('"module" is not an address'),
    );
    const mode = fields.requiredString('mode');
    if (mode !== 'managed' && mode !== 'data') return fields.fail('"mode" must be "managed" or "data"');
    const [type, name] = [fields.requiredString('type'), fields.requiredString('name')];
    if (!NAME.test(type) || !NAME.test(name)) fields.fail('the "type" and "name" of a resource must be identifiers');
    return { module, mode, type, name };
  }

  private provider(fields: Fields): ProviderAddr | undefined {
    const text = fields.string('provider');
    if (!text) return undefined;
    const parse = (): ProviderAddr =>
      parseProvider(text) ??
      parseLegacyProvider(text) ??
      fields.fail(`ordo cannot read the provider address ${JSON.stringify(text.slice(0, 200))}`);
    return getOrCreate(this.providers, text, parse);
  }

  private add(resource: InstanceAddr, shared: ProviderAddr | undefined, fields: Fields): void {
    const { module, mode, type, name } = resource;
    const addr = { module, mode, type, name, key: fields.get('index_key', isKey, 'a string or a whole number') };
    const address = formatInstance(addr);
    const provider = this.provider(fields) ?? shared ?? fields.fail(`${address} has no "provider"`);
    const deposed = fields.string('deposed');
    const instance = this.instances.get(address) ?? { addr, provider };
    if (objectOf(instance, deposed)) fields.fail(`${objectId(address, deposed)} appears twice`);
    this.instances.set(address, withObject(instance, this.object(fields), deposed)!);
  }

  private object(fields: Fields): StoredObject {
    const status = fields.string('status');
    if (status && status !== 'tainted') fields.fail('"status" must be "tainted" or absent');
    const attributes = fields.json('attributes');
    if (attributes && !attributes.startsWith('{')) fields.fail('"attributes" must be an object');
    const flat = fields.get('attributes_flat', isStringMap, 'an object of strings');
    const paths = fields.raw('sensitive_attributes');
    const dependencies = fields.raw('dependencies');
    return {
      schemaVersion: fields.count('schema_version') ?? 0,
      attributes: attributes ?? (flat ? undefined : '{}'),
      flatAttributes: flat && new Map(Object.entries(flat)),
      tainted: status ? true : undefined,
      private: fields.string('private') || undefined,
      identity: fields.json('identity'),
      identitySchemaVersion: fields.count('identity_schema_version'),
      sensitivePaths: paths ? getOrCreate(this.paths, paths.text, () => parsePaths(paths)) : NONE,
      dependencies: dependencies ? this.dependencies(dependencies) : NONE,
      createBeforeDestroy: fields.flag('create_before_destroy') || undefined,
      skipDestroy: fields.flag('skip_destroy') || undefined,
      applied: fields.json('ordo_applied'),
      unfinished: fields.string('ordo_unfinished') || undefined,
      owed: fields.get('ordo_replace', isStringList, 'a list of strings'),
      unknownFields: fields.rest(),
    };
  }

  private dependencies(raw: Raw): readonly string[] {
    return getOrCreate(this.dependencyLists, raw.text, () => {
      const list = parsed(raw);
      if (!isStringList(list)) throw new Malformed('"dependencies" must be a list of strings', raw.offset);
      return list.map((name) => getOrCreate(this.names, name, () => name));
    });
  }
}
