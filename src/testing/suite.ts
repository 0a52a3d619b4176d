// Runs test files one after the other, and destroys what each has made.
import type { ApplyEvent } from '../apply/index.js';
import { getOrCreate } from '../base/collections.js';
import { type Diagnostic, hasErrors } from '../diag/index.js';
import type { Engine } from '../engine/index.js';
import type { Input } from '../eval/index.js';
import type { FunctionTable } from '../lang/index.js';
import type { State } from '../state/index.js';
import {
  type FileResult,
  type Leftovers,
  type RunResult,
  type TestEvent,
  type TestResult,
  worstStatus,
} from './events.js';
import type { RunBlock, TestFile } from './model.js';
import { FileNames } from './names.js';
import { performRun } from './run.js';
import { Sandbox, type Trail } from './sandbox.js';

export interface Suite {
  readonly files: readonly TestFile[];
  readonly functions: FunctionTable;
  readonly verbose: boolean;
  /** Ends the run that is under way, skips the rest, and cleans up. */
  readonly signal?: AbortSignal;
  /** Says that the process is about to end. What exists by then is saved and reported at once. */
  readonly abandon?: AbortSignal;
  engine(run: RunBlock): Engine<ApplyEvent>;
  /** The values for variables that come from outside a file, weakest first. */
  inputs(file: TestFile): readonly Input[];
  /** Saves a state that still has objects. Gives the file's name, if it could be written. */
  rescue(state: State): string | undefined;
  newTrail(): Trail;
  emit(event: TestEvent): void;
}

/** By state key, in the order of their last applies. */
type Sandboxes = Map<string, Sandbox>;

function leftoversOf(suite: Suite, file: TestFile, sandboxes: Sandboxes): Leftovers[] {
  return [...sandboxes.values()].reverse().flatMap((sandbox) => {
    const { objects, uncertain } = sandbox.remains();
    if (objects.length + uncertain.length === 0) return [];
    const savedAs = objects.length > 0 ? suite.rescue(sandbox.state) : undefined;
    return [{ file: file.name, run: sandbox.last!.run, objects, uncertain, savedAs }];
  });
}

async function performRuns(suite: Suite, file: TestFile, sandboxes: Sandboxes, trail: Trail): Promise<RunResult[]> {
  const names = new FileNames(file, suite.inputs(file), suite.functions);
  const results: RunResult[] = [];
  for (const run of file.runs) {
    const { name, stateKey } = run;
    if (suite.signal?.aborted || worstStatus(results) === 'error') {
      results.push({ name, status: 'skip', diagnostics: [] });
      suite.emit({ type: 'run-end', file: file.name, result: results.at(-1)! });
      continue;
    }
    suite.emit({ type: 'run-start', file: file.name, run: name });
    const start = new Date();
    const note: Trail['note'] = (key, objects) => trail.note(`${stateKey}\n${key}`, objects);
    const sandbox = getOrCreate(sandboxes, stateKey, () => new Sandbox(note));
    const { detail, ...outcome } = await performRun({
      file,
      run,
      names,
      sandbox,
      engine: suite.engine(run),
      verbose: suite.verbose,
    });
    if (sandbox.last?.run === name && sandboxes.delete(stateKey)) sandboxes.set(stateKey, sandbox);
    results.push({ name, ...outcome, timing: { start, elapsedMs: Date.now() - start.getTime() } });
    suite.emit({ type: 'run-end', file: file.name, result: results.at(-1)!, detail });
  }
  return results;
}

async function runFile(suite: Suite, file: TestFile): Promise<FileResult> {
  const { name } = file;
  const sandboxes: Sandboxes = new Map();
  const diagnostics: Diagnostic[] = [];
  const trail = suite.newTrail();
  const abandon = (): void => {
    suite.emit({ type: 'abandoned', leftovers: leftoversOf(suite, file, sandboxes) });
    trail.discard();
  };
  const tearDown = async (): Promise<void> => {
    suite.emit({ type: 'teardown', file: name });
    for (const sandbox of [...sandboxes.values()].reverse()) diagnostics.push(...(await sandbox.destroy()));
  };
  suite.abandon?.addEventListener('abort', abandon);
  suite.emit({ type: 'file-start', file: name });
  try {
    const runs = await performRuns(suite, file, sandboxes, trail).finally(tearDown);
    const leftovers = leftoversOf(suite, file, sandboxes);
    const status = hasErrors(diagnostics) || leftovers.length > 0 ? 'error' : worstStatus(runs);
    return { name, status, runs, diagnostics, leftovers };
  } catch (caught) {
    // Even a bug in ordo must not lose track of an object.
    abandon();
    throw caught;
  } finally {
    trail.discard();
    suite.abandon?.removeEventListener('abort', abandon);
  }
}

export async function runSuite(suite: Suite): Promise<TestResult> {
  const { files, emit, signal } = suite;
  emit({ type: 'found', runs: new Map(files.map(({ name, runs }) => [name, runs.map((run) => run.name)])) });
  const results: FileResult[] = [];
  for (const file of files) {
    const result = await runFile(suite, file);
    results.push(result);
    emit({ type: 'file-end', file: file.name, result });
  }
  const interrupted = signal?.aborted ?? false;
  return { status: interrupted ? 'error' : worstStatus(results), interrupted, files: results };
}
