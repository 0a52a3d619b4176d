// A record on disk of the real objects that a test has, so that the next one can name them if this one is killed.
//
// A test's states are in memory. The trail has only addresses and ids, a line for each change, of which the last for a key
// counts. Its writer holds a lock on it, which the system frees: so a trail that can be locked belongs to no running test.
import { randomUUID } from 'node:crypto';
import { promises as fs, rmSync, writeSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { quietly, shownPath } from '../../backend/files.js';
import { tryLock } from '../../backend/local/os-lock.js';
import { type Diagnostic, messageOf, warning } from '../../diag/index.js';
import type { Trail } from '../../testing/index.js';
import type { Context } from './context.js';

const TRAIL_FILE = /^test-[\da-f-]+\.trail$/;

/** Where the system has no locks, every trail seems to be abandoned, which hides none. */
function seize(file: FileHandle): boolean {
  try {
    return tryLock(file);
  } catch {
    return true;
  }
}

/** The file is made at the first note. If it cannot be written, the test goes on, with a warning. */
export function newTrail({ dataDir, emit }: Context): Trail {
  const path = join(dataDir, `test-${randomUUID()}.trail`);
  let opened: Promise<FileHandle> | undefined;
  let isOver = false;
  async function open(): Promise<FileHandle> {
    await fs.mkdir(dataDir, { recursive: true });
    const file = await fs.open(path, 'wx', 0o600);
    seize(file);
    return file;
  }
  return {
    async note(key, objects) {
      if (isOver) return;
      try {
        opened ??= open();
        const { fd } = await opened;
        if (!isOver) writeSync(fd, `${JSON.stringify([key, objects])}\n`);
      } catch (caught) {
        const detail = `If the test is killed, nothing will name its objects: ${messageOf(caught)}`;
        if (!isOver) emit({ type: 'warning', diagnostic: warning('Cannot keep a record of a test', detail) });
        isOver = true;
      }
    },
    discard() {
      isOver = true;
      void quietly(opened?.then((file) => file.close()) ?? Promise.resolve());
      try {
        rmSync(path, { force: true });
      } catch {
        // It stays, and the next test says so if it names anything.
      }
    },
  };
}

/** A kill may have cut the last line short. */
function entriesOf(line: string): [string, string[]][] {
  try {
    const [key, objects] = JSON.parse(line);
    return Array.isArray(objects) ? [[key, objects]] : [];
  } catch {
    return [];
  }
}

async function abandonedObjects(path: string): Promise<string[]> {
  const file = await fs.open(path, 'r+');
  try {
    const lines = seize(file) ? (await file.readFile('utf8')).split('\n') : [];
    return [...new Map(lines.flatMap(entriesOf)).values()].flat();
  } finally {
    await file.close();
  }
}

/** A warning for each test that was killed while it had objects. */
export async function killedTests({ dir, dataDir }: Context): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  for (const name of ((await quietly(fs.readdir(dataDir))) ?? []).filter((each) => TRAIL_FILE.test(each))) {
    const path = join(dataDir, name);
    const objects = (await quietly(abandonedObjects(path))) ?? [];
    if (objects.length === 0) continue;
    const detail = [
      'It did not clean up, so these may still exist:',
      ...objects.map((object) => `  ${object}`),
      `Delete them by hand, and then ${shownPath(dir, path)}.`,
    ];
    warnings.push(warning('An earlier test was killed', detail.join('\n')));
  }
  return warnings;
}
