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

/** The providers to install, sorted, each spelled as the lock file or else the state spells it or its neighbours. */
export function wantedProviders({ configured, stored, builtIn }: Needs, lock: LockFile): Wanted[] {
  const requirements = new Map<string, ProviderRequirement>();
  for (const source of stored) requirements.set(providerId(source), { source, explicitHost: false, constraints: [] });
  for (const requirement of configured) requirements.set(providerId(requirement.source), requirement);

  const usualHost = publicHostIn(lock.entries.map((entry) => entry.source)) ?? publicHostIn(stored);
  const spell = ({ source, explicitHost }: ProviderRequirement): ProviderSource | undefined => {
    const locked = entriesFor(lock, source)[0]?.source;
    if (locked || explicitHost || !isPublic(source)) return locked ?? source;
    return usualHost && withHost(source, usualHost);
  };
  return [...requirements]
    .filter(([id]) => !builtIn.has(id))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, each]) => ({
      source: each.source,
      constraint: joinConstraints(each.source, each.constraints),
      spelled: spell(each),
    }));
}
