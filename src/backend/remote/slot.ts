import { existsSync, realpathSync } from 'node:fs';
import { type Diagnostic, warning } from '../../diag/index.js';
import type { BackendContext, LockInfo } from '../backend.js';
import type { LockAttempt, Slot } from '../storage.js';
import { causeOf, type Place, type Store } from './store.js';
import { deadWitness, newWitness, type Run, type Witness } from './witness.js';

interface SlotOptions {
  readonly store: Store;
  readonly workspace: string;
  readonly name: string;
  readonly journalPath: string;
  readonly locks: Place['locks'];
  readonly context: BackendContext;
}

const NO_LOCK_TO_BREAK = {
  none: 'this backend is set up without locks',
  session: 'its lock ends with the connection of its holder, and cannot be broken. End that run or its session',
};

export class RemoteSlot implements Slot {
  readonly name: string;
  readonly journalPath: string;
  readonly warnings: Diagnostic[] = [];
  private lockId?: string;
  private witness?: Witness;
  /** A request for the lock failed, and may have been granted all the same. */
  private inDoubt = false;

  constructor(private readonly options: SlotOptions) {
    this.name = options.name;
    this.journalPath = options.journalPath;
  }

  async lock(info: Omit<LockInfo, 'Path'>): Promise<LockAttempt> {
    const { store, workspace, locks, context, journalPath } = this.options;
    if (locks === 'none') return { locked: true };
    if (locks === 'lasting') {
      this.witness ??= await newWitness(context, info.ID, { pid: context.pid, dir: context.dir, journalPath });
    }
    this.inDoubt = true;
    const attempt = await store.lock(workspace, info);
    this.inDoubt = false;
    if (attempt.locked) {
      this.lockId = attempt.id;
      return { locked: true };
    }
    if (!attempt.holder) return { locked: false };
    const holder = { ...attempt.holder, ID: attempt.id ?? attempt.holder.ID };
    const dead = await deadWitness(context, attempt.holder.ID);
    if (!dead) return { locked: false, holder, advice: 'If it has died, "ordo force-unlock ID" removes its lock.' };
    if (this.leftJournalElsewhere(dead.run)) {
      await dead.leave();
      const advice = `It ran on this host and has died, and its last results are in ${dead.run.dir}. Run "ordo plan" there, which stores them and removes the lock.`;
      return { locked: false, holder, advice, dead: true };
    }
    await this.release(holder.ID, dead);
    const detail = `Process ${dead.run.pid} on this host ended without releasing its lock on ${this.name}.`;
    this.warnings.push(warning('Removed the stale lock of a dead process', detail));
    return this.lock(info);
  }

  async read(): Promise<Uint8Array | undefined> {
    const bytes = await this.options.store.read(this.options.workspace, this.lockId);
    // A service replaces an object whole, so an empty one is no damage. Azure needs one to put a lease on.
    return bytes?.length ? bytes : undefined;
  }

  write(text: string): Promise<void> {
    return this.options.store.write(this.options.workspace, text, this.lockId);
  }

  delete(): Promise<void> {
    return this.options.store.delete(this.options.workspace, this.lockId);
  }

  async close(): Promise<void> {
    const { lockId, witness } = this;
    this.lockId = this.witness = undefined;
    if (lockId === undefined) return this.inDoubt ? witness?.leave() : witness?.remove();
    try {
      await this.release(lockId, witness);
    } catch (caught) {
      const next = witness ? 'The next run here removes it, and so does' : 'Remove it with';
      throw new Error(
        `${causeOf(caught).replace(/\.$/, '')}. The lock may remain. ${next} "ordo force-unlock ${lockId}"`,
      );
    }
  }

  async forceUnlock(id: string): Promise<void> {
    const { store, workspace, locks, context } = this.options;
    if (locks !== 'lasting') throw new Error(NO_LOCK_TO_BREAK[locks]);
    if (!(await store.unlock(workspace, id))) throw new Error(`it has no lock with the id ${JSON.stringify(id)}`);
    await (await deadWitness(context, id))?.remove();
  }

  /** Going on without that journal would create its objects a second time. */
  private leftJournalElsewhere({ journalPath }: Run): boolean {
    if (!existsSync(journalPath)) return false;
    return !existsSync(this.journalPath) || realpathSync(journalPath) !== realpathSync(this.journalPath);
  }

  private async release(id: string, witness: Witness | undefined): Promise<void> {
    try {
      await this.options.store.unlock(this.options.workspace, id);
    } catch (caught) {
      await witness?.leave();
      throw caught;
    }
    await witness?.remove();
  }
}
