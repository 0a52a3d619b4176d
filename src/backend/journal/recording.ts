import { DiagnosticError, error, fail } from '../../diag/index.js';
import { copyState, type Intent, putInstance, type Recorder, type State } from '../../state/index.js';
import { quietly, reasonOf } from '../files.js';
import { type Entry, fingerprint, type LooseEnd } from './format.js';
import type { JournalWriter } from './writer.js';

const SNAPSHOT_DELAY_MS = 2000;
/** The pause before a snapshot is at least this many times what the last one cost. */
const SNAPSHOT_REST = 10;
/** One failed snapshot loses nothing, since the journal has it all. But an apply must not run far ahead of its state. */
const TOLERATED_SNAPSHOT_FAILURES = 2;

export interface Recording {
  readonly recorder: Recorder;
  /** The addresses whose latest result did not reach the journal. */
  readonly unjournalled: ReadonlySet<string>;
  /** Ends the snapshots and closes the journal. Resolves to the calls that never returned. */
  stop(): Promise<LooseEnd[]>;
}

export interface RecordingOptions {
  readonly state: State;
  readonly journal: JournalWriter;
  readonly journalName: string;
  /** How many intent numbers the journal has used already. */
  readonly intents: number;
  /** Stores a state whole, and resolves to its serial. */
  readonly snapshot: (state: State) => Promise<number>;
}

export function startRecording({ state, journal, journalName, intents, snapshot }: RecordingOptions): Recording {
  const open = new Map<Intent, number>();
  // An apply may stage a change in `state` just before it records it, so `state` cannot say what came before.
  const recorded = new Map(state.instances);
  const unjournalled = new Set<string>();
  let results = 0;
  let failure: unknown;
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;
  let snapshotting: Promise<void> | undefined;
  let delay = SNAPSHOT_DELAY_MS;
  let failedSnapshots = 0;

  function journalFailed(caught: unknown): never {
    const detail = `${journalName}: ${reasonOf(caught)} No further step is started.`;
    failure ??= new DiagnosticError([error('Failed to write the state journal', detail)]);
    throw failure;
  }

  function append(entry: Entry): void {
    if (stopped) fail('The state is closed', 'A step reported after the apply had ended.');
    try {
      journal.append(entry);
    } catch (caught) {
      journalFailed(caught);
    }
  }

  async function takeSnapshot(): Promise<void> {
    const through = results;
    const started = performance.now();
    try {
      const storing = snapshot(copyState(state));
      // Only encoding holds up the apply. A slow network must not make snapshots rare.
      delay = Math.max(SNAPSHOT_DELAY_MS, (performance.now() - started) * SNAPSHOT_REST);
      journal.append({ kind: 'snapshot', serial: await storing, through });
      await journal.sync();
      failedSnapshots = 0;
    } catch (caught) {
      if (++failedSnapshots > TOLERATED_SNAPSHOT_FAILURES) {
        failure ??= new DiagnosticError([error('Failed to save the state during the apply', reasonOf(caught))]);
      }
    }
    timer = undefined;
    if (results > through || failedSnapshots > 0) scheduleSnapshot();
  }

  function scheduleSnapshot(): void {
    if (timer || stopped) return;
    timer = setTimeout(() => {
      snapshotting = takeSnapshot();
    }, delay).unref();
  }

  const recorder: Recorder = {
    state,
    async begin(intent) {
      if (failure) throw failure;
      const { address, deposed, action } = intent;
      const number = ++intents;
      append({ kind: 'intent', number, address, deposed, action });
      await journal.sync().catch(journalFailed);
      open.set(intent, number);
    },
    async record(address, instance, ends) {
      const was = fingerprint(recorded.get(address));
      if (instance) recorded.set(address, instance);
      else recorded.delete(address);
      const ended = ends && open.get(ends);
      if (ends) open.delete(ends);
      putInstance(state, address, instance);
      scheduleSnapshot();
      unjournalled.add(address);
      append({ kind: 'result', number: ++results, address, was, ends: ended, instance });
      unjournalled.delete(address);
    },
  };

  async function stop(): Promise<LooseEnd[]> {
    stopped = true;
    clearTimeout(timer);
    await snapshotting;
    await quietly(journal.sync());
    await journal.close();
    return [...open].map(([{ address, deposed, action }, number]) => ({
      kind: 'intent',
      number,
      address,
      deposed,
      action,
    }));
  }

  return { recorder, unjournalled, stop };
}
