import { randomUUID } from 'node:crypto';
import { promises as fs } from 'node:fs';
import { join } from 'node:path';
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, warning } from '../diag/index.js';
import {
  copyState,
  DAMAGED,
  decodeState,
  emptyState,
  formatState,
  type Recorder,
  type State,
  sameContent,
  visibleIdOf,
} from '../state/index.js';
import type { BackendContext, OpenOptions, StateHandle } from './backend.js';
import { explained, ifPresent, quietly, reasonOf, shownPath, writeDurably } from './files.js';
import { fingerprint, type LooseEnd } from './journal/format.js';
import { type Leftover, type Recovery, readLeftover, recover, restartJournal } from './journal/leftover.js';
import { type Recording, startRecording } from './journal/recording.js';
import { openJournalWriter } from './journal/writer.js';
import { acquire } from './lock.js';
import type { Slot } from './storage.js';

const SAVE_FAILED = 'Failed to save the state';
const RESCUE_FILE = 'errored.tfstate';

async function readStored(
  slot: Slot,
  options: OpenOptions,
  leftover: Leftover | undefined,
): Promise<State | undefined> {
  const bytes = await explained('Failed to read the state', slot.name, () => slot.read());
  // Taking the lock creates an empty file, and that is all that a first apply leaves if it is killed early.
  if (!bytes || (bytes.length === 0 && (options.emptyIsNone || leftover?.journal.header?.serial === 0)))
    return undefined;
  try {
    return decodeState(bytes, slot.name);
  } catch (caught) {
    const { summary, detail } = diagnosticsOf(caught)[0]!;
    if (summary !== DAMAGED) throw caught;
    if (options.damaged === 'ignore') return undefined;
    const advice = (await slot.adviceOnDamage?.()) ?? 'Restore an earlier version, or use "ordo state push -force".';
    return fail(summary, `${detail} ordo does not take it for an empty state, and has changed nothing.\n\n${advice}`);
  }
}

/** One slot's state: its serial and lineage, its journal, and what an earlier run left. */
class Handle implements StateHandle {
  readonly name: string;
  readonly state: State;
  readonly exists: boolean;
  readonly warnings: Diagnostic[];
  readonly looseEnds: readonly string[];
  private readonly lineage: string;
  private recording?: Recording;
  /** The serial of a write that failed. It may have arrived all the same, so other content must not reuse it. */
  private attempted = 0;

  constructor(
    private readonly slot: Slot,
    private readonly context: BackendContext,
    private readonly options: OpenOptions,
    /** What the slot holds now. */
    private stored: State | undefined,
    private recovery: Recovery | undefined,
  ) {
    this.name = slot.name;
    this.state = copyState(recovery?.state ?? stored ?? emptyState());
    this.exists = stored !== undefined || this.state.instances.size > 0;
    // A reader cannot tell an interrupted step from one that another run is still working on.
    this.warnings = options.operation ? [...(slot.warnings ?? []), ...(recovery?.warnings ?? [])] : [];
    this.looseEnds = recovery?.looseEnds.map((end) => end.address) ?? [];
    this.lineage = this.state.lineage || randomUUID();
  }

  /** Stores what was recovered at once, so that the peers see it too. Loose ends stay until an apply ends. */
  async settleRecovery(): Promise<void> {
    if (!this.recovery) return;
    try {
      if (this.recovery.recovered > 0) await this.put(this.state);
      await this.trimJournal(this.recovery.looseEnds);
    } catch (caught) {
      const detail = `${reasonOf(caught)} The journal still holds them, and the next run tries again.`;
      this.warnings.push(warning('The recovered changes are not saved yet', detail));
    }
  }

  save(state: State): Promise<void> {
    return this.finish(state, async () => {
      await this.advance(state);
      state.lineage = this.stored!.lineage;
      state.serial = this.stored!.serial;
    });
  }

  replace(state: State): Promise<void> {
    return this.finish(state, () => this.put(state));
  }

  async record(state: State): Promise<Recorder> {
    this.checkWritable();
    const { journalPath } = this.slot;
    const journalName = shownPath(this.context.dir, journalPath);
    // The journal holds changes to what is stored, so what a plan refreshed or moved goes in first.
    if (this.stored || state.instances.size > 0)
      await explained(SAVE_FAILED, this.slot.name, () => this.advance(state));
    const looseEnds = this.recovery?.looseEnds ?? [];
    const journal = await explained('Failed to write the state journal', journalName, async () => {
      await this.restartJournal(looseEnds);
      return openJournalWriter(journalPath);
    });
    const snapshot = async (soFar: State): Promise<number> => {
      await this.advance(soFar);
      return this.stored!.serial;
    };
    const intents = looseEnds.length;
    this.recording = startRecording({ state: copyState(state), journal, journalName, intents, snapshot });
    return this.recording.recorder;
  }

  async close(): Promise<void> {
    await this.recording?.stop();
    this.recording = undefined;
    await explained('Error releasing the state lock', this.slot.name, () => this.slot.close());
  }

  private checkWritable(): void {
    if (!this.options.operation) throw new Error('This state was opened for reading only.');
  }

  private async put(state: State): Promise<void> {
    const copy = { ...copyState(state), lineage: state.lineage || this.lineage };
    await this.slot.write(formatState(copy));
    this.stored = copy;
  }

  private successor(state: State): State {
    const { unknownFields, resourceFields, outputFields } = this.state;
    const serial = Math.max(this.stored?.serial ?? 0, this.attempted) + 1;
    return {
      unknownFields,
      resourceFields,
      outputFields,
      ...state,
      lineage: this.stored?.lineage || this.lineage,
      serial,
    };
  }

  private async advance(state: State): Promise<void> {
    if (this.stored && this.attempted <= this.stored.serial && sameContent(this.stored, state)) return;
    const next = this.successor(state);
    this.attempted = next.serial;
    await this.put(next);
  }

  private async finish(state: State, write: () => Promise<void>): Promise<void> {
    this.checkWritable();
    const { recording } = this;
    this.recording = undefined;
    const looseEnds = recording ? await recording.stop() : this.untouchedLooseEnds(state);
    try {
      await write();
    } catch (caught) {
      const reason = caught instanceof DiagnosticError ? caught.message : `${this.slot.name}: ${reasonOf(caught)}`;
      fail(SAVE_FAILED, `${reason}\n\n${recording ? await this.rescue(state, recording) : 'Run the command again.'}`);
    }
    const tidy = (): Promise<void> => this.trimJournal(looseEnds);
    if (recording || this.recovery)
      await explained('The state is saved, but its journal remains', this.slot.name, tidy);
  }

  /** Importing one interrupted object says nothing about the others. */
  private untouchedLooseEnds({ instances }: State): LooseEnd[] {
    const same = (address: string): boolean =>
      fingerprint(instances.get(address)) === fingerprint(this.state.instances.get(address));
    return this.recovery?.looseEnds.filter((end) => same(end.address)) ?? [];
  }

  /** Puts an apply's results somewhere, and says where they are. */
  private async rescue(state: State, { unjournalled }: Recording): Promise<string> {
    const text = formatState(this.successor(state));
    const written = await quietly(writeDurably(join(this.context.dir, RESCUE_FILE), text).then(() => true));
    const copy = written ? ` The whole state is in ${RESCUE_FILE}, which "ordo state push ${RESCUE_FILE}" stores.` : '';
    if (unjournalled.size === 0) return `The journal holds every change, and the next run here recovers them.${copy}`;
    const lines = [...unjournalled].map((address) => {
      const id = visibleIdOf(state.instances.get(address)?.current);
      return `  ${address}${id === undefined ? '' : ` [id=${id}]`}`;
    });
    return `The next run recovers every change but these, which it reports as interrupted.${copy}\n${lines.join('\n')}`;
  }

  private async restartJournal(looseEnds: readonly LooseEnd[]): Promise<void> {
    await this.recovery?.preserve();
    const header = { lineage: this.stored?.lineage || this.lineage, serial: this.stored?.serial ?? 0 };
    await restartJournal(this.slot.journalPath, header, looseEnds);
  }

  /** Cuts the journal down to what the stored state cannot say. */
  private async trimJournal(looseEnds: readonly LooseEnd[]): Promise<void> {
    if (looseEnds.length > 0) return this.restartJournal(looseEnds);
    await this.recovery?.preserve();
    await ifPresent(fs.unlink(this.slot.journalPath));
    this.recovery = undefined;
  }
}

export async function openSlot(slot: Slot, context: BackendContext, options: OpenOptions): Promise<StateHandle> {
  try {
    const locking = options.operation !== undefined && options.lock !== false;
    if (locking) await acquire(slot, options.operation, options);
    // The journal comes first: if a run that is under way ends between the two reads, the state has it all.
    const leftover = await explained('Failed to read the state journal', slot.name, () =>
      readLeftover(slot.journalPath, context.dir),
    );
    const stored = await readStored(slot, options, leftover);
    const recovery = leftover && recover(stored ?? emptyState(), leftover, slot.name, context.dir);
    const handle = new Handle(slot, context, options, stored, recovery);
    if (locking) await handle.settleRecovery();
    return handle;
  } catch (caught) {
    await quietly(slot.close());
    throw caught;
  }
}
