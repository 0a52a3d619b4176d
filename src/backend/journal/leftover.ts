import { promises as fs } from 'node:fs';
import type { Diagnostic } from '../../diag/index.js';
import type { State } from '../../state/index.js';
import { ifPresent, shownPath, writeDurably } from '../files.js';
import { type Folded, fold } from './fold.js';
import { digest, formatEntry, formatHeader, type Header, type Journal, type LooseEnd, parseJournal } from './format.js';
import { damageWarning, looseEndWarning, recoveryWarning } from './warnings.js';

/** The journal that an earlier run left. */
export interface Leftover {
  readonly journal: Journal;
  readonly bytes: Buffer;
  readonly path: string;
}

export interface Recovery extends Folded {
  readonly warnings: Diagnostic[];
  /** Call before the journal is replaced: it keeps a copy if the state does not hold all that was in it. */
  preserve(): Promise<void>;
}

export async function readLeftover(path: string, dir: string): Promise<Leftover | undefined> {
  const bytes = await ifPresent(fs.readFile(path));
  return bytes && { journal: parseJournal(bytes, shownPath(dir, path)), bytes, path };
}

export function recover(stored: State, { journal, bytes, path }: Leftover, name: string, dir: string): Recovery {
  const copy = `${path}.${digest(bytes)}`;
  const copyName = shownPath(dir, copy);
  const folded = fold(stored, journal, copyName);
  const warnings = folded.looseEnds.map(looseEndWarning);
  if (folded.recovered > 0) warnings.unshift(recoveryWarning(folded.recovered, name));
  if (journal.unreadable > 0) warnings.push(damageWarning(journal.unreadable, copyName));
  const needed = journal.unreadable > 0 || folded.looseEnds.some((e) => e.kind === 'stray' && e.file === copyName);
  return { ...folded, warnings, preserve: async () => (needed ? writeDurably(copy, bytes) : undefined) };
}

/** Replaces the journal with one that holds only these loose ends. Their intents are numbered from 1. */
export async function restartJournal(path: string, header: Header, looseEnds: readonly LooseEnd[]): Promise<void> {
  const lines = looseEnds.map((end, i) => formatEntry(end.kind === 'intent' ? { ...end, number: i + 1 } : end));
  await writeDurably(path, formatHeader(header) + lines.join(''));
}
