import type { ProviderSource } from '../addr/index.js';
import type { Context } from './context.js';

/** The part of a project that describes its configuration and providers. */
export interface DescribeMethods {
  /** As the lock file selects them. */
  providerVersions(): Promise<Map<ProviderSource, string>>;
}

export function describeMethods(context: Context): DescribeMethods {
  const describe = () => import('./describe.js');
  return {
    providerVersions: async () => (await describe()).providerVersions(context),
  };
}
