// Fetches packs as modules are fetched, but keeps only their rule files: a clone's own files would hold its credentials.
import { copyFileSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../base/paths.js';
import { collecting, concealAddress, fail } from '../../diag/index.js';
import { moveInto, staged } from '../files.js';
import { moduleFetcher } from '../modules/packages.js';
import { explaining, Problem } from '../problem.js';
import { type InstallSession, notify } from '../session.js';
import { noteAddedPacks } from './added.js';
import { checksumOf, readPackFiles, ruleFileNames } from './files.js';
import {
  installedFolder,
  isReadInPlace,
  lockFor,
  packsDir,
  publicSource,
  readPack,
  type WantedPack,
} from './installed.js';
import { PACK_LOCK_FILE, type PackLock, readPackLocks, samePackLocks, writePackLocks } from './lock-file.js';

export interface PackOptions {
  /** Fetches every pack again, in the newest version that fits, and pins that. */
  readonly upgrade?: boolean;
  readonly readonlyLockFile?: boolean;
}

/** A message quotes the line of a mistake, so a link could make it show any file of this machine. */
function copyRuleFiles(root: string, folder: string, target: string): void {
  const names = ruleFileNames(folder);
  if (names.length === 0)
    throw new Problem(
      'it has no *.ordo.hcl file. If they are in a folder of the package, add "//FOLDER" to the source',
    );
  mkdirSync(target);
  for (const name of names) {
    const path = realpathSync(join(folder, name));
    if (!isInside(realpathSync(root), path)) throw new Problem(`${name} is a link out of its package`);
    copyFileSync(path, join(target, name));
  }
}

/** What is installed stays as it is unless the new files match `lock`. */
async function fetchPack(session: InstallSession, pack: WantedPack, lock: PackLock | undefined): Promise<PackLock> {
  const { name, source, range } = pack;
  return staged(packsDir(session.dataDir), async (scratch) => {
    const [target, ready] = [join(scratch, 'package'), join(scratch, 'rules')];
    const order = { key: `pack ${name}`, source, version: lock?.version ?? pack.version, target };
    const { dir, version } = await moduleFetcher(session)(order);
    copyRuleFiles(target, dir, ready);
    const checksum = checksumOf(readPackFiles(ready, ready));
    if (lock && lock.checksum !== checksum) {
      const detail = `The source of the pack "${name}" no longer gives the rules that ${PACK_LOCK_FILE} pins: their checksum is ${checksum}, not ${lock.checksum}. If you trust the change, run "ordo init -upgrade".`;
      fail('Pack has changed', detail, range);
    }
    const pinned = { name, source: publicSource(pack), version, checksum };
    writePackLocks(ready, [pinned]);
    moveInto(ready, installedFolder(session.dataDir, pack));
    return pinned;
  });
}

async function installPack(session: InstallSession, pack: WantedPack, { upgrade }: PackOptions): Promise<PackLock> {
  const { name, source, range } = pack;
  const lock = upgrade ? undefined : lockFor(session, pack);
  const installed = collecting([], () => readPackFiles(session.dir, installedFolder(session.dataDir, pack)));
  if (lock && installed && lock.checksum === checksumOf(installed)) return lock;
  const what = `Cannot get the pack "${name}" from "${concealAddress(source)}"`;
  return explaining({ summary: 'Failed to download pack', what, range }, () => fetchPack(session, pack, lock));
}

function refuseChange(cause: string, range?: WantedPack['range']): never {
  const detail = `${cause}, and -lockfile=readonly forbids a change to it. Run "ordo init" without that flag, and commit the file.`;
  return fail('Pack lock file is out of date', detail, range);
}

/** `packs` are all that the project has, since the locks of any others are dropped. */
export async function installPacks(
  session: InstallSession,
  packs: readonly WantedPack[],
  options: PackOptions,
): Promise<void> {
  const previous = readPackLocks(session.dir);
  const locks: PackLock[] = [];
  for (const pack of packs) {
    const { name, source, range } = pack;
    if (isReadInPlace(pack)) {
      readPack(session, pack);
      notify(session, `- ${name} in ${source}`);
      continue;
    }
    if (options.readonlyLockFile && range && !lockFor(session, pack))
      refuseChange(`${PACK_LOCK_FILE} does not pin the pack "${name}" with this source and version`, range);
    const lock = await installPack(session, pack, options);
    if (range) locks.push(lock);
    notify(session, `- ${name}${lock.version ? ` ${lock.version}` : ''} (${lock.checksum})`);
  }
  noteAddedPacks(session.dataDir, packs);
  if (samePackLocks(previous, locks)) return;
  if (options.readonlyLockFile) refuseChange(`${PACK_LOCK_FILE} pins a pack that is no longer used`);
  writePackLocks(session.dir, locks);
  if (locks.length > 0) notify(session, `ordo has pinned the packs in ${PACK_LOCK_FILE}. Keep it in version control.`);
}
