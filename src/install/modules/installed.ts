import { relative, resolve } from 'node:path';
import { fail, type Range } from '../../diag/index.js';
import type { InstallContext } from '../context.js';
import { isFolder, withSlashes } from '../files.js';
import { sameSource } from './address.js';
import { type ModuleRecord, readManifest, versionFits } from './manifest.js';

export interface ModuleRequest {
  /** The names of the calls that lead to it, such as `network.subnets`. */
  readonly key: string;
  readonly source: string;
  readonly version?: string;
  readonly range: Range;
}

/** Finds the folder, relative to the project, into which `init` put a module. */
export function installedModules({ dir, dataDir }: InstallContext): (call: ModuleRequest) => string {
  let manifest: Map<string, ModuleRecord> | undefined;
  return ({ key, source, version, range }) => {
    manifest ??= readManifest(dataDir);
    const record = manifest.get(key);
    if (!record || !isFolder(resolve(dir, record.Dir))) {
      fail('Module not installed', 'This module has not been fetched yet. Run "ordo init".', range);
    }
    if (!sameSource(record.Source, source)) {
      fail('Module source has changed', 'This module was fetched from another source. Run "ordo init".', range);
    }
    if (!versionFits(record, version)) {
      const detail = `The installed version, ${record.Version ?? 'which is unknown'}, does not match "${version}".`;
      fail('Module version requirements have changed', `${detail} Run "ordo init".`, range);
    }
    return withSlashes(relative(dir, resolve(dir, record.Dir))) || '.';
  };
}
