import {
  compareInstances,
  formatInstance,
  formatModule,
  type InstanceAddr,
  type ModulePath,
  type ProviderAddr,
  parseTarget,
} from '../../addr/index.js';
import { FILE_VERSION } from '../../base/version.js';
import type { InspectedObject } from '../../engine/index.js';
import type { CheckResult, State, StoredOutput } from '../../state/index.js';
import { type Jsonable, typeToJson } from '../../value/index.js';
import { sortedByName } from '../outputs.js';
import { knownPart, sensitiveFlags, unlessEmpty } from './values.js';

type Described = Omit<InspectedObject, 'stored'> & Partial<Pick<InspectedObject, 'stored'>>;

interface ModuleJson {
  resources?: Jsonable[];
  address?: string;
  child_modules?: ModuleJson[];
}

export function addressJson(addr: InstanceAddr, provider: ProviderAddr): object {
  return { mode: addr.mode, type: addr.type, name: addr.name, index: addr.key, provider_name: provider.source };
}

export function objectJson({ addr, deposed, provider, schema, stored, value, identity }: Described): Jsonable {
  const identified = identity?.kind === 'object';
  return {
    address: formatInstance(addr),
    ...addressJson(addr, provider),
    schema_version: schema.version,
    values: knownPart(value),
    sensitive_values: sensitiveFlags(value),
    depends_on: stored && unlessEmpty(stored.dependencies),
    tainted: stored?.tainted || undefined,
    deposed_key: deposed,
    identity_schema_version: identified ? schema.identity?.version : undefined,
    identity: identified ? knownPart(identity) : undefined,
  };
}

/** The root module, with the objects sorted into it and its children. */
export function moduleTreeJson(objects: readonly Described[]): Jsonable {
  const modules = new Map<string, ModuleJson>([['', {}]]);
  const moduleAt = (path: ModulePath): ModuleJson => {
    const address = formatModule(path);
    let module = modules.get(address);
    if (!module) {
      module = { resources: undefined, address };
      modules.set(address, module);
      const parent = moduleAt(path.slice(0, -1));
      parent.child_modules ??= [];
      parent.child_modules.push(module);
    }
    return module;
  };
  for (const object of objects.toSorted((a, b) => compareInstances(a.addr, b.addr))) {
    const module = moduleAt(object.addr.module);
    module.resources ??= [];
    module.resources.push(objectJson(object));
  }
  return modules.get('');
}

/** An unknown output has neither type nor value; with `hideSensitive`, a sensitive one has no value. */
export function outputsJson(outputs: Iterable<[string, StoredOutput]>, hideSensitive = false): Map<string, Jsonable> {
  return new Map(
    sortedByName(outputs).map(([name, { value, sensitive, deprecated }]) => [
      name,
      {
        sensitive,
        deprecated,
        type: value.known ? typeToJson(value.type) : undefined,
        value: value.known && !(sensitive && hideSensitive) ? knownPart(value) : undefined,
      },
    ]),
  );
}

const MODULE_PREFIX = /^(?:module\.[^.[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\.)*/;

function splitModule(address: string): { module?: string; rest: string } {
  const [prefix = ''] = MODULE_PREFIX.exec(address) ?? [];
  return { module: prefix.slice(0, -1) || undefined, rest: address.slice(prefix.length) };
}

function checkJson({ kind, address, status, objects }: CheckResult): Jsonable {
  const resourceAt = (text: string): InstanceAddr | undefined => {
    const target = kind === 'resource' ? parseTarget(text) : undefined;
    return target?.kind === 'resource' ? target : undefined;
  };
  const { module, rest } = splitModule(address);
  const resource = resourceAt(address);
  const instances = objects.map((object) => ({
    address: {
      instance_key: resourceAt(object.address)?.key,
      module: splitModule(object.address).module,
      to_display: object.address,
    },
    status: object.status,
    problems: unlessEmpty(object.messages.map((message) => ({ message }))),
  }));
  return {
    address: {
      kind: kind === 'output' ? 'output_value' : kind,
      mode: resource?.mode,
      module,
      name: rest.split('.').at(-1),
      to_display: address,
      type: resource?.type,
    },
    status,
    instances: unlessEmpty(instances),
  };
}

export function checksJson(checks: readonly CheckResult[]): Jsonable {
  return unlessEmpty(checks.toSorted((a, b) => (a.address < b.address ? -1 : 1)).map(checkJson));
}

export function stateJson(
  objects: readonly InspectedObject[],
  { outputs, checks }: Pick<State, 'outputs' | 'checks'>,
): Jsonable {
  if (objects.length === 0 && outputs.size === 0) return { format_version: '1.0' };
  return {
    format_version: '1.0',
    terraform_version: FILE_VERSION,
    values: { outputs: unlessEmpty(outputsJson(outputs)), root_module: moduleTreeJson(objects) },
    checks: checksJson(checks),
  };
}
