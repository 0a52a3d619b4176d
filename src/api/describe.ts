// What can be said of a project without planning it.
import type { ProviderSource } from '../addr/index.js';
import { readLockFile } from '../install/index.js';
import type { Context } from './context.js';

export function providerVersions(context: Context): Map<ProviderSource, string> {
  return new Map(readLockFile(context.dir).entries.map(({ source, version }) => [source, version]));
}
