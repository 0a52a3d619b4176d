import fs from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { codeOf, decodeText, type SourceFile } from '../diag/index.js';
import { explain } from './problem.js';

function isAbsent(caught: unknown): boolean {
  return codeOf(caught) === 'ENOENT' || codeOf(caught) === 'ENOTDIR';
}

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (caught) {
    if (isAbsent(caught)) return undefined;
    throw caught;
  }
}

/** Undefined if there is no such file. */
export function readSource(path: string, name = path): SourceFile | undefined {
  try {
    return unlessAbsent(() => ({ name, text: decodeText(fs.readFileSync(path), name) }));
  } catch (caught) {
    throw explain({ summary: 'Unreadable file', what: `Cannot read ${name}` }, caught);
  }
}

/** The sorted names in a folder; none if there is no such folder. */
export function namesIn(dir: string): string[] {
  return unlessAbsent(() => fs.readdirSync(dir).sort()) ?? [];
}

export function isFolder(path: string): boolean {
  return unlessAbsent(() => fs.statSync(path).isDirectory()) ?? false;
}

export function withSlashes(path: string): string {
  return path.split(sep).join('/');
}

/** A reader sees the old text or the new, never a part. A link to the file stays a link. */
export function writeWhole(path: string, text: string): void {
  const target = unlessAbsent(() => fs.realpathSync(path)) ?? path;
  const temporary = `${target}.${Math.random().toString(36).slice(2)}.tmp`;
  try {
    fs.mkdirSync(dirname(target), { recursive: true });
    fs.writeFileSync(temporary, text, { flag: 'wx' });
    fs.renameSync(temporary, target);
  } catch (caught) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    throw explain({ summary: 'Unwritable file', what: `Cannot write ${path}` }, caught);
  }
}

const STAGING = '.ordo-staging-';
const ABANDONED_MS = 24 * 60 * 60 * 1000;

/** A killed run leaves its scratch folder behind. Only its age tells it from that of a run in progress. */
function sweep(root: string): void {
  for (const name of namesIn(root).filter((each) => each.startsWith(STAGING))) {
    const modified = unlessAbsent(() => fs.statSync(join(root, name)).mtimeMs) ?? Date.now();
    if (Date.now() - modified > ABANDONED_MS) fs.rmSync(join(root, name), { recursive: true, force: true });
  }
}

/** Lends `action` a scratch folder in `root`, from which a finished result can be renamed into place. */
export async function staged<T>(root: string, action: (scratch: string) => Promise<T>): Promise<T> {
  fs.mkdirSync(root, { recursive: true });
  sweep(root);
  const scratch = fs.mkdtempSync(join(root, STAGING));
  try {
    return await action(scratch);
  } finally {
    await fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Renames `ready`, which is in a scratch folder, to `target`. What was there goes with the scratch folder. */
export function moveInto(ready: string, target: string): void {
  fs.mkdirSync(dirname(target), { recursive: true });
  unlessAbsent(() => fs.renameSync(target, `${ready}.replaced`));
  fs.renameSync(ready, target);
}

/** Makes `link` stand for the folder `target`: by a copy where links cannot be made. */
export function linkFolder(target: string, link: string): void {
  try {
    fs.symlinkSync(target, link, 'junction');
  } catch {
    fs.cpSync(target, link, { recursive: true, dereference: true });
  }
}

/** Renames a link to `target` into place, unless that is where `place` leads already. */
export function linkInto(target: string, place: string, scratch: string): void {
  if (unlessAbsent(() => fs.realpathSync(place)) === fs.realpathSync(target)) return;
  linkFolder(target, join(scratch, 'link'));
  moveInto(join(scratch, 'link'), place);
}
