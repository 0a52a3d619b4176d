import { join } from 'node:path';
import { type ProviderSource, providerType } from '../../addr/index.js';
import { formatVersion, parseVersion } from '../../config/index.js';
import { isFolder, namesIn } from '../files.js';
import type { Release } from './layout.js';
import type { PackageSource } from './source.js';

export interface MirroredRelease extends Release {
  readonly kind: 'folder' | 'zip';
  readonly path: string;
}

/** A folder's name may have capitals, as in `DataDog/datadog`, although an address has none. */
function providerDirs(root: string, source: ProviderSource): string[] {
  const below = (dir: string, part: string): string[] =>
    namesIn(dir)
      .filter((name) => name.toLowerCase() === part)
      .map((name) => join(dir, name));
  return source.split('/').reduce((dirs, part) => dirs.flatMap((dir) => below(dir, part)), [root]);
}

function releasesAt(dir: string, name: string, source: ProviderSource): MirroredRelease[] {
  const path = join(dir, name);
  const packed = /^terraform-provider-(.+)_([^_]+)_([^_]+_[^_]+)\.zip$/.exec(name);
  const parsed = parseVersion(packed?.[2] ?? name);
  if (!parsed || (packed && packed[1]!.toLowerCase() !== providerType(source))) return [];
  const version = formatVersion(parsed);
  if (packed) return [{ source, version, platform: packed[3]!, kind: 'zip', path }];
  return namesIn(path)
    .filter((platform) => isFolder(join(path, platform)))
    .map((platform) => ({ source, version, platform, kind: 'folder', path: join(path, platform) }));
}

/** What a mirror holds of one provider, packed or unpacked. */
export function mirroredReleases(root: string, source: ProviderSource): MirroredRelease[] {
  return providerDirs(root, source).flatMap((dir) => namesIn(dir).flatMap((name) => releasesAt(dir, name, source)));
}

export function filesystemMirror(root: string): PackageSource {
  return {
    describe: () => root,
    versions: async (source) => mirroredReleases(root, source).map((release) => release.version),
    async locate({ source, version, platform }) {
      const found = mirroredReleases(root, source).find(
        (each) => each.version === version && each.platform === platform,
      );
      return found && { location: found, expected: [], vouched: [], authentication: 'unauthenticated' };
    },
  };
}
