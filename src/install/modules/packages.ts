import { cpSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isInside } from '../../base/paths.js';
import { concealAddress } from '../../diag/index.js';
import { isFolder, moveInto, namesIn, staged } from '../files.js';
import { discreetly, Problem } from '../problem.js';
import { type InstallSession, notify } from '../session.js';
import { joinSubdirs, type PackageAddress, parseModuleAddress } from './address.js';
import { fetchPackage } from './fetch.js';
import { modulesDir } from './manifest.js';
import { type ModuleRelease, moduleRegistry } from './registry.js';

export interface ModuleOrder {
  /** What to call it in messages. */
  readonly key: string;
  readonly source: string;
  readonly version?: string;
  /** Where the whole package goes. What is there is replaced, once the new one is complete. */
  readonly target: string;
}

export interface FetchedModule {
  readonly dir: string;
  readonly version?: string;
}

/** A package in its place, with the folder in it that referrals have named. */
interface Placed {
  readonly root: string;
  readonly subdir: string;
}

/** A `*` stands for the one folder that is there, as in the archives of GitHub. */
function findSubdir(root: string, subdir: string): string {
  const below = (dir: string, part: string): string[] =>
    part === '*'
      ? namesIn(dir)
          .filter((name) => !name.startsWith('.'))
          .map((name) => join(dir, name))
      : [join(dir, part)];
  const [dir, other] = subdir
    .split('/')
    .reduce((dirs, part) => dirs.flatMap((each) => below(each, part)), [root])
    .filter(isFolder);
  if (!dir || other) throw new Problem(`its package has ${dir ? 'more than one' : 'no'} folder "${subdir}"`);
  if (!isInside(realpathSync(root), realpathSync(dir))) throw new Problem(`"${subdir}" is a link out of its package`);
  return dir;
}

/** Fetches modules. A package that several calls use is downloaded once, and copied for the others. */
export function moduleFetcher(session: InstallSession): (order: ModuleOrder) => Promise<FetchedModule> {
  const registry = moduleRegistry(session);
  const placed = new Map<string, Promise<Placed>>();

  async function resolve({ source, version }: ModuleOrder): Promise<ModuleRelease> {
    const address = parseModuleAddress(source);
    if (address.kind === 'registry') return registry(address, version);
    if (version !== undefined)
      throw new Problem(
        'only a module from a registry has a "version". Use "?ref=" with git, "?tag=" with OCI and "?version=" with S3',
      );
    return { address };
  }

  function place(address: PackageAddress, target: string, earlier: Placed | undefined): Promise<Placed> {
    return staged(modulesDir(session.dataDir), async (scratch) => {
      const ready = join(scratch, 'package');
      const filter = (path: string): boolean => basename(path) !== '.git';
      if (earlier) cpSync(earlier.root, ready, { recursive: true, verbatimSymlinks: true, filter });
      const subdir = earlier?.subdir ?? (await fetchPackage(session, address, ready, scratch));
      moveInto(ready, target);
      return { root: target, subdir };
    });
  }

  async function fetchModule(order: ModuleOrder): Promise<FetchedModule> {
    const { address, version } = await resolve(order);
    notify(session, `Downloading ${concealAddress(order.source)}${version ? ` ${version}` : ''} for ${order.key}...`);
    const id = `${address.getter}::${address.url}`;
    const first = placed.get(id);
    const own = place(address, order.target, first && (await first));
    if (!first) placed.set(id, own);
    const { root, subdir } = await own;
    return { dir: findSubdir(root, joinSubdirs(subdir, address.subdir)), version };
  }

  return (order) => discreetly(order.source, () => fetchModule(order));
}
