import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  OPENTOFU_REGISTRY,
  type ProviderSource,
  providerId,
  providerType,
  TERRAFORM_REGISTRY,
} from '../../addr/index.js';
import { namesIn } from '../files.js';

/** One build of a provider. */
export interface Release {
  readonly source: ProviderSource;
  readonly version: string;
  readonly platform: string;
}

export function hostOf(source: ProviderSource): string {
  return source.slice(0, source.indexOf('/'));
}

export function isPublic(source: ProviderSource): boolean {
  return providerId(source) !== source;
}

export function withHost(source: ProviderSource, host: string): ProviderSource {
  return host + source.slice(source.indexOf('/'));
}

/** The address itself, and then the other public registry's if there is one. */
export function spellings(source: ProviderSource): ProviderSource[] {
  if (!isPublic(source)) return [source];
  return [source, withHost(source, hostOf(source) === TERRAFORM_REGISTRY ? OPENTOFU_REGISTRY : TERRAFORM_REGISTRY)];
}

export function providersDir(dataDir: string): string {
  return join(dataDir, 'providers');
}

/** The unpacked layout, which the data folder, the plugin cache and mirrors share. */
export function packageDir(root: string, { source, version, platform }: Release): string {
  return join(root, source, version, platform);
}

export function archiveName({ source, version, platform }: Release): string {
  return `terraform-provider-${providerType(source)}_${version}_${platform}.zip`;
}

export function executableIn(dir: string, source: ProviderSource): string | undefined {
  const prefix = `terraform-provider-${providerType(source)}`;
  return namesIn(dir)
    .filter((name) => name.startsWith(prefix) && /^(?:$|[_.])/.test(name.slice(prefix.length)))
    .map((name) => join(dir, name))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
