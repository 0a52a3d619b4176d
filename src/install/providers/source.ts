import type { ProviderSource } from '../../addr/index.js';
import type { Release } from './layout.js';

/** Where one release can be had, and what its source says about it. */
export interface Package {
  readonly location:
    | { readonly kind: 'folder' | 'zip'; readonly path: string }
    | { readonly kind: 'url'; readonly url: URL };
  /** If there are any, the package must match one. */
  readonly expected: readonly string[];
  /** Hashes of all platforms that the source vouches for, to be locked. */
  readonly vouched: readonly string[];
  /** How far it was verified, such as `signed, key ID 0C0AF313E5FD9F80`. */
  readonly authentication: string;
}

/** A registry or a mirror. */
export interface PackageSource {
  /** For messages. */
  describe(source: ProviderSource): string;
  /** None if it does not know the provider. */
  versions(source: ProviderSource): Promise<string[]>;
  locate(release: Release): Promise<Package | undefined>;
}
