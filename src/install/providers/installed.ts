import { type ProviderSource, providerId } from '../../addr/index.js';
import { type Constraint, formatConstraint, parseConstraint, satisfies } from '../../config/index.js';
import { type Diagnostic, fail, warning } from '../../diag/index.js';
import { type CliConfig, loadCliConfig } from '../cli-config/load.js';
import type { InstallContext } from '../context.js';
import { isFolder } from '../files.js';
import { PLATFORM } from '../platform.js';
import { explaining } from '../problem.js';
import { executableIn, packageDir, providersDir, spellings } from './layout.js';
import { entriesFor, LOCK_FILE, type LockEntry, type LockFile, readLockFile } from './lock-file.js';

export interface InstalledProvider {
  /** As the lock file spells it. */
  readonly source: ProviderSource;
  /** `0.0.0` for a development override. */
  readonly version: string;
  readonly executable: string;
  /** The hash of the package, if the lock file had one to check it against. */
  readonly checksum?: string;
}

export interface InstalledProviders {
  /** Checks the package against the lock file. Throws if `init` must be run first. */
  find(source: ProviderSource, constraints: readonly string[]): Promise<InstalledProvider>;
  readonly warnings: readonly Diagnostic[];
}

const INCONSISTENT = 'Inconsistent dependency lock file';
const NOT_INSTALLED = 'Required plugins are not installed';

export function joinConstraints(source: ProviderSource, constraints: readonly string[]): Constraint {
  return constraints.flatMap(
    (text) =>
      parseConstraint(text) ??
      fail('Invalid version constraint', `"${text}", for ${providerId(source)}, is no constraint such as "~> 1.2".`),
  );
}

export function overrideWarnings(config: CliConfig): Diagnostic[] {
  const lines = [...(config.installation?.devOverrides ?? [])].map(([id, dir]) => `\n - ${id} in ${dir}`);
  const detail = `The CLI configuration replaces these providers, whatever the lock file says:${lines.join('')}`;
  return lines.length > 0 ? [warning('Provider development overrides are in effect', detail)] : [];
}

/** The entries that fit the configuration, if any was locked. Throws if none fits. */
export function fittingEntries(lock: LockFile, source: ProviderSource, constraint: Constraint): LockEntry[] {
  const entries = entriesFor(lock, source);
  const fitting = entries.filter((entry) => satisfies(entry.version, constraint));
  if (entries.length === 0 || fitting.length > 0) return fitting;
  return fail(
    INCONSISTENT,
    `${LOCK_FILE} selects ${providerId(source)} ${entries[0]!.version}, which does not match the version constraint ` +
      `"${formatConstraint(constraint)}". Run "ordo init -upgrade" to select another version.`,
  );
}

async function verified(context: InstallContext, entry: LockEntry, dir: string): Promise<InstalledProvider> {
  const { source, version, hashes } = entry;
  let checksum: string | undefined;
  if (hashes.length > 0) {
    const { packageHash } = await import('./hash.js');
    checksum = await packageHash(context, dir);
    if (!hashes.includes(checksum)) {
      const detail = `The package of ${source} ${version} in ${dir} does not match any checksum in ${LOCK_FILE}.`;
      fail(NOT_INSTALLED, `${detail} Run "ordo init" to install it again.`);
    }
  }
  const executable = executableIn(dir, source) ?? fail(NOT_INSTALLED, `${dir} holds no provider. Run "ordo init".`);
  return { source, version, executable, checksum };
}

async function findLocked(
  context: InstallContext,
  source: ProviderSource,
  entries: readonly LockEntry[],
): Promise<InstalledProvider> {
  if (entries.length === 0) {
    fail(INCONSISTENT, `The provider ${providerId(source)} is required, but no version is selected. Run "ordo init".`);
  }
  // A peer that shares the lock file may have changed the host in it since this data folder was filled.
  const places = [0, 1].flatMap((nth) => entries.map((entry) => ({ entry, address: spellings(entry.source)[nth] })));
  for (const { entry, address } of places) {
    const dir = address && packageDir(providersDir(context.dataDir), { ...entry, source: address, platform: PLATFORM });
    if (dir && isFolder(dir)) return verified(context, entry, dir);
  }
  return fail(NOT_INSTALLED, `The provider ${entries[0]!.source} ${entries[0]!.version} is missing. Run "ordo init".`);
}

function findOverride(lock: LockFile, source: ProviderSource, dir: string): InstalledProvider {
  const executable =
    executableIn(dir, source) ??
    fail(NOT_INSTALLED, `"dev_overrides" names ${dir} for ${providerId(source)}, but its program is not there.`);
  return { source: entriesFor(lock, source)[0]?.source ?? source, version: '0.0.0', executable };
}

export function installedProviders(context: InstallContext): InstalledProviders {
  const config = loadCliConfig(context);
  let lock: LockFile | undefined;
  return {
    warnings: [...config.warnings, ...overrideWarnings(config)],
    find: (source, constraints) =>
      explaining({ summary: NOT_INSTALLED, what: `Cannot read the provider ${providerId(source)}` }, async () => {
        lock ??= readLockFile(context.dir);
        const override = config.installation?.devOverrides.get(providerId(source));
        if (override) return findOverride(lock, source, override);
        return findLocked(context, source, fittingEntries(lock, source, joinConstraints(source, constraints)));
      }),
  };
}
