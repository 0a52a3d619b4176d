import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { OWNER_ONLY, quietly } from '../files.js';
import { type Entry, formatEntry } from './format.js';

export interface JournalWriter {
  /** The entry survives a kill as soon as this returns. */
  append(entry: Entry): void;
  /** Resolves when all that was appended would survive a power cut. Callers that wait together share one sync. */
  sync(): Promise<void>;
  close(): Promise<void>;
}

/** Appends to a journal that already has its header. */
export async function openJournalWriter(path: string): Promise<JournalWriter> {
  const file = await fs.promises.open(path, 'a', OWNER_ONLY);
  let torn = false;
  let latest: Promise<unknown> = Promise.resolve();
  /** The sync that has not started yet, and so covers whatever is appended now. */
  let upcoming: Promise<void> | undefined;

  async function syncAfter(previous: Promise<unknown>): Promise<void> {
    await previous;
    await nextTurn();
    upcoming = undefined;
    await file.datasync();
  }

  return {
    // A write to the page cache takes less time than handing it to another thread would.
    append(entry) {
      const bytes = Buffer.from((torn ? '\n' : '') + formatEntry(entry));
      torn = true;
      for (let done = 0; done < bytes.length; ) done += fs.writeSync(file.fd, bytes, done);
      torn = false;
    },
    sync() {
      if (!upcoming) {
        upcoming = syncAfter(latest);
        latest = quietly(upcoming);
      }
      return upcoming;
    },
    async close() {
      await latest;
      await quietly(file.close());
    },
  };
}
