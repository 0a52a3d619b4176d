import { OPENTOFU_REGISTRY, type ProviderSource, providerId, TERRAFORM_REGISTRY } from '../../addr/index.js';
import type { Constraint, ProviderRequirement } from '../../config/index.js';
import { joinConstraints } from './installed.js';
import { hostOf, isPublic, withHost } from './layout.js';
import { entriesFor, type LockFile } from './lock-file.js';

/** The providers of a project. */
export interface Needs {
  readonly configured: readonly ProviderRequirement[];
  /** As the state spells them. */
  readonly stored: readonly ProviderSource[];
  /** By `providerId`. These are never installed, and their lock entries are left alone. */
  readonly builtIn: ReadonlySet<string>;
}

export interface Wanted {
  readonly source: ProviderSource;
  readonly constraint: Constraint;
  /** The address to lock it under. Absent if the project has no preference between the public registries. */
  readonly spelled?: ProviderSource;
}

/** Terraform's host wins in a mixture, because OpenTofu accepts it and Terraform does not return the favour. */
function publicHostIn(sources: readonly ProviderSource[]): string | undefined {
  return [TERRAFORM_REGISTRY, OPENTOFU_REGISTRY].find((host) => sources.some((source) => hostOf(source) === host));
}

/** As the lock file or the configuration spells the provider, or else as the lock file or the state spells others. */
export function spellingOf(
  requirement: ProviderRequirement,
  lock: LockFile,
  stored: readonly ProviderSource[],
): ProviderSource | undefined {
  const { source, explicitHost } = requirement;
  const locked = entriesFor(lock, source)[0]?.source;
  if (locked || explicitHost || !isPublic(source)) return locked ?? source;
  const host = publicHostIn(lock.entries.map((entry) => entry.source)) ?? publicHostIn(stored);
  return host && withHost(source, host);
}

/** The providers to install, sorted. */
export function wantedProviders({ configured, stored, builtIn }: Needs, lock: LockFile): Wanted[] {
  const all = [...stored.map((source) => ({ source, explicitHost: false, constraints: [] })), ...configured];
  return [...new Map(all.map((requirement) => [providerId(requirement.source), requirement]))]
    .filter(([id]) => !builtIn.has(id))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, requirement]) => ({
      source: requirement.source,
      constraint: joinConstraints(requirement.source, requirement.constraints),
      spelled: spellingOf(requirement, lock, stored),
    }));
}
