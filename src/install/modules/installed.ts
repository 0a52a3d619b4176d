import { relative, resolve } from 'node:path';
import type { RemoteCall } from '../../config/index.js';
import { type Diagnostic, DiagnosticError, error } from '../../diag/index.js';
import type { InstallContext } from '../context.js';
import { isFolder, withSlashes } from '../files.js';
import { sameSource } from './address.js';
import { type ModuleRecord, readManifest, versionFits } from './manifest.js';

/** Why a record is of no use to a call; undefined if it is. */
export function staleness(dir: string, record: ModuleRecord | undefined, call: RemoteCall): Diagnostic | undefined {
  const stale = (summary: string, cause: string): Diagnostic => error(summary, `${cause} Run "ordo init".`, call.range);
  if (!record || !isFolder(resolve(dir, record.Dir))) {
    return stale('Module not installed', 'This module has not been fetched yet.');
  }
  if (!sameSource(record.Source, call.source)) {
    return stale('Module source has changed', 'This module was fetched from another source.');
  }
  if (versionFits(record, call.version)) return undefined;
  const cause = `The installed version (${record.Version ?? 'none'}) does not match "${call.version}".`;
  return stale('Module version requirements have changed', cause);
}

export function folderOf(dir: string, record: ModuleRecord): string {
  return withSlashes(relative(dir, resolve(dir, record.Dir))) || '.';
}

/** Finds the folder, relative to the project, into which `init` put a module. */
export function installedModules({ dir, dataDir }: InstallContext): (call: RemoteCall) => string {
  let manifest: Map<string, ModuleRecord> | undefined;
  return (call) => {
    manifest ??= readManifest(dataDir);
    const record = manifest.get(call.key);
    const problem = staleness(dir, record, call);
    if (problem) throw new DiagnosticError([problem]);
    return folderOf(dir, record!);
  };
}
