import { resolve } from 'node:path';
import { fail } from '../../diag/index.js';
import type { Context } from '../wiring/context.js';
import { encryptionOf } from '../wiring/encryption.js';
import type { RunParts } from '../wiring/run-parts.js';

export async function savePlan(
  context: Context,
  { plan, config, handle, supply, variables, workspace, paths, encryptionSource }: RunParts,
  path: string,
): Promise<void> {
  const { sourcesOf, stampOf, writePlanFile } = await import('../../plan/file.js');
  const kept = [handle.name, ...config.module.files.map(({ name }) => name)];
  if (kept.some((name) => resolve(context.dir, name) === resolve(context.dir, path)))
    fail('Invalid path for the plan', `The plan would overwrite ${path}. Name another file.`);
  const ephemeralVariables = [...variables.keys()].filter((name) => config.module.variables.get(name)?.ephemeral);
  const origin = { sources: sourcesOf(config, plan), stamp: stampOf(handle), providerVersions: supply.versions };
  const encryption = (await encryptionOf(context, encryptionSource))(workspace);
  const seal = await encryption?.plan()?.sealer();
  await writePlanFile(context.dir, path, { plan, workspace, paths, ephemeralVariables, ...origin }, seal);
}
