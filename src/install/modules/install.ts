import { isAbsolute, join, relative, resolve } from 'node:path';
import { isInside } from '../../base/paths.js';
import {
  allConfigs,
  type Config,
  callKey,
  diskReader,
  type EarlyInputs,
  isLocalSource,
  loadConfig,
  type RemoteCall,
} from '../../config/index.js';
import { concealAddress, DiagnosticError, fail } from '../../diag/index.js';
import { withSlashes } from '../files.js';
import { inParallel } from '../parallel.js';
import { explaining } from '../problem.js';
import { type InstallSession, notify } from '../session.js';
import { recordedSource } from './address.js';
import { folderOf, staleness } from './installed.js';
import { type ModuleRecord, modulesDir, readManifest, writeManifest } from './manifest.js';
import { moduleFetcher } from './packages.js';

export interface ModuleOptions {
  /** Fetches every module again, in the newest version that fits. */
  readonly upgrade?: boolean;
  readonly early?: EarlyInputs;
  /** Installs the module that this call names, and its tree, instead of the project's. */
  readonly from?: RemoteCall;
}

type Manifest = Map<string, ModuleRecord>;

/** The whole tree or, if modules are missing from it, the calls that have been reached so far. */
function tryLoading(
  session: InstallSession,
  { early, from }: ModuleOptions,
  usable: (call: RemoteCall) => ModuleRecord | undefined,
): Config | RemoteCall[] {
  const missing: RemoteCall[] = [];
  const locate = (call: RemoteCall): string => {
    const record = usable(call);
    if (record) return folderOf(session.dir, record);
    missing.push(call);
    return fail('Module not installed');
  };
  try {
    return loadConfig({ reader: diskReader(session.dir), locate, early, from });
  } catch (caught) {
    if (missing.length === 0 || !(caught instanceof DiagnosticError)) throw caught;
    return missing;
  }
}

/** Relative where possible, as with the peers, so that the project's folder can be moved. */
function recordedDir({ dir, env }: InstallSession, path: string): string {
  return withSlashes(isAbsolute(env.TF_DATA_DIR ?? '') ? path : relative(dir, path));
}

function checkWithinPackage(session: InstallSession, config: Config, from?: RemoteCall): void {
  let owner = config;
  while (owner.caller && isLocalSource(owner.caller.source)) owner = owner.caller.config;
  const root = join(modulesDir(session.dataDir), callKey(owner.path, from));
  const fetched = owner.caller || (from && !isLocalSource(from.source));
  if (!fetched || isInside(root, resolve(session.dir, config.module.dir))) return;
  const detail = `This path leads out of the package that was fetched for ${owner.address || from?.key}.`;
  fail('Local module path escapes module package', detail, config.caller?.call.source.range);
}

/** ordo needs no record of a local module, but the peers do. */
function recordLocalModules(session: InstallSession, root: Config, manifest: Manifest, from?: RemoteCall): void {
  if (from) manifest.set('', { Key: '', Source: '', Dir: '.' });
  for (const config of allConfigs(root)) {
    const [Key, Source] = [callKey(config.path, from), (config.caller ?? from)?.source ?? ''];
    if (Key && !isLocalSource(Source)) continue;
    checkWithinPackage(session, config, from);
    if (Key && manifest.get(Key)?.Dir !== config.module.dir) notify(session, `- ${Key} in ${config.module.dir}`);
    manifest.set(Key, { Key, Source, Dir: config.module.dir });
  }
}

/** Fetches the modules that are missing or stale, a level of the tree at a time, and returns the configuration. */
export async function installModules(session: InstallSession, options: ModuleOptions): Promise<Config> {
  const { upgrade, from } = options;
  const { dir, dataDir } = session;
  const manifest = readManifest(dataDir);
  const fetched = new Set<string>();
  const fetchModule = moduleFetcher(session);

  const usable = (call: RemoteCall): ModuleRecord | undefined => {
    const record = manifest.get(call.key);
    return fetched.has(call.key) || !(upgrade || staleness(dir, record, call)) ? record : undefined;
  };
  const install = ({ key, source, version, range }: RemoteCall): Promise<void> =>
    explaining(
      { summary: 'Failed to download module', what: `Cannot get "${concealAddress(source)}"`, range },
      async () => {
        const module = await fetchModule({ key, source, version, target: join(modulesDir(dataDir), key) });
        // The source is recorded as written: a peer fills in its own registry's host when it reads the record.
        const record = {
          Key: key,
          Source: recordedSource(source),
          Version: module.version,
          Dir: recordedDir(session, module.dir),
        };
        writeManifest(dataDir, manifest.set(key, record).values());
        fetched.add(key);
        notify(session, `- ${key} in ${record.Dir}`);
      },
    );

  for (;;) {
    const loaded = tryLoading(session, options, usable);
    if (!Array.isArray(loaded)) {
      recordLocalModules(session, loaded, manifest, from);
      if (from || loaded.children.size > 0) writeManifest(dataDir, manifest.values());
      return loaded;
    }
    // A run that ends halfway must not leave an old record pointing at a new package.
    for (const { key } of loaded) manifest.delete(key);
    writeManifest(dataDir, manifest.values());
    await inParallel(loaded, install);
  }
}
