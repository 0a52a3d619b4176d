import type { BackendBlock } from '../config/index.js';
import { fail } from '../diag/index.js';
import type { Scope } from '../lang/index.js';
import { impliedType } from '../schema/index.js';
import {
  convert,
  formatPath,
  nullValue,
  objectValue,
  sameValue,
  unmarkDeep,
  type Value,
  ValueError,
} from '../value/index.js';
import type { Backend, BackendContext } from './backend.js';
import { localBackend } from './local/index.js';
import { failDamagedRecord, readRecord } from './record.js';
import { declaredSettings, recordedSettings, settingsHash } from './settings.js';
import type { StatePaths } from './storage.js';
import { backendOn } from './stored-backend.js';
import { backendType } from './types.js';

/** `settings` is an object of the type of the backend's schema. */
export async function configuredBackend(
  type: string,
  settings: Value,
  context: BackendContext,
  paths: StatePaths = {},
): Promise<Backend> {
  if (type === 'local') return localBackend(settings, context, paths);
  return backendOn(await (await backendType(type)).open(settings, context), context);
}

/**
 * The backend of a root module, provided that `init` has seen its block as it now is.
 * `scope` holds the variables and locals that the block may use.
 */
export async function openBackend(
  context: BackendContext,
  declared: BackendBlock | undefined,
  paths: StatePaths = {},
  scope?: Scope,
): Promise<Backend> {
  const record = await readRecord(context);
  if (!declared && !record) return localBackend(undefined, context, paths);
  const needsInit = (reason: string): never =>
    fail('Backend initialization required, please run "ordo init"', `${reason} Nothing was changed.`, declared?.range);
  const howToChange = 'Run init with -migrate-state to take the state along, or with -reconfigure to leave it behind.';
  if (!declared) return needsInit(`The "${record!.type}" backend is no longer in the configuration. ${howToChange}`);
  const { schema } = await backendType(declared.type, declared.range);
  if (!record) return needsInit(`The "${declared.type}" backend has not been set up in this folder.`);
  if (record.type !== declared.type) {
    return needsInit(`The backend has changed from "${record.type}" to "${declared.type}". ${howToChange}`);
  }
  const settings = recordedSettings(record.config, schema) ?? failDamagedRecord(context);
  const block = declaredSettings(declared, schema, scope);
  if (settingsHash(declared.type, block) !== record.hash && !sameValue(block, settings)) {
    return needsInit(`The backend's settings have changed. ${howToChange}`);
  }
  return configuredBackend(record.type, settings, context, paths);
}

/** The backend that a `terraform_remote_state` names. `config` is an object or a map with some of its settings. */
export async function backendFor(type: string, config: Value, context: BackendContext): Promise<Backend> {
  const invalid = (detail: string): never => fail('Invalid backend configuration', detail);
  const { attributes } = impliedType((await backendType(type)).schema);
  const given = unmarkDeep(config);
  if (given.kind !== 'null' && !('entries' in given)) invalid('"config" must be an object.');
  const settings = new Map([...attributes].map(([name, wanted]): [string, Value] => [name, nullValue(wanted)]));
  for (const [name, value] of 'entries' in given ? given.entries : []) {
    const wanted = attributes.get(name) ?? invalid(`The "${type}" backend has no setting "${name}".`);
    try {
      settings.set(name, convert(value, wanted));
    } catch (caught) {
      if (!(caught instanceof ValueError)) throw caught;
      invalid(`${name}${formatPath(caught.path)}: ${caught.message}.`);
    }
  }
  return configuredBackend(type, objectValue(settings), context);
}
