import type { BackendBlock } from '../config/index.js';
import { fail } from '../diag/index.js';
import type { Scope } from '../lang/index.js';
import { sameValue, valueToJson } from '../value/index.js';
import type { BackendContext } from './backend.js';
import { readRecord, writeRecord } from './record.js';
import { declaredSettings, recordedSettings, settingsHash } from './settings.js';
import { backendType } from './types.js';

export interface InitBackendOptions {
  /** Each `-backend-config`: `NAME=VALUE`, or the path of a file. */
  readonly overrides: readonly string[];
  readonly reconfigure?: boolean;
  readonly migrateState?: boolean;
  readonly forceCopy?: boolean;
  readonly lock?: boolean;
  readonly lockTimeoutMs?: number;
  /** The variables and locals that the block may use. */
  readonly scope?: Scope;
  ask(question: string): Promise<boolean>;
  notice(line: string): void;
}

function failChanged(): never {
  return fail(
    'Backend configuration changed',
    'Run "ordo init -reconfigure" to use it, leaving the state where it is.',
  );
}

/** Records the backend for the commands that follow. */
export async function initBackend(
  context: BackendContext,
  declared: BackendBlock | undefined,
  options: InitBackendOptions,
): Promise<void> {
  if (options.overrides.length > 0 || options.migrateState || options.forceCopy) {
    fail('Unsupported option', 'ordo does not support -backend-config, -migrate-state or -force-copy.');
  }
  const record = options.reconfigure ? undefined : await readRecord(context);
  if (!declared) {
    if (record) failChanged();
    if (options.reconfigure) await writeRecord(context, undefined);
    return;
  }
  const { type } = declared;
  const { schema } = await backendType(type, declared.range);
  const settings = declaredSettings(declared, schema, options.scope);
  const hash = settingsHash(type, settings);
  if (record?.type === type && record.hash === hash) return;
  const recorded = record?.type === type ? recordedSettings(record.config, schema) : undefined;
  if (record && !(recorded && sameValue(recorded, settings))) failChanged();
  await writeRecord(context, { type, config: valueToJson(settings), hash });
  if (!record) options.notice(`Successfully configured the backend "${type}"!`);
}
