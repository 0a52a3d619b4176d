import { join } from 'node:path';
import { type ProviderSource, parseProviderSource, providerId, quote, TERRAFORM_REGISTRY } from '../../addr/index.js';
import { formatVersion, parseVersion } from '../../config/index.js';
import { fail, type SourceFile } from '../../diag/index.js';
import { type Block, content, type Expr, parseFile, staticList } from '../../hcl/index.js';
import { constant } from '../../lang/index.js';
import { readSource, writeWhole } from '../files.js';
import { hostOf } from './layout.js';

export const LOCK_FILE = '.terraform.lock.hcl';

export interface LockEntry {
  readonly source: ProviderSource;
  readonly version: string;
  /** Only a note on why the version was chosen. */
  readonly constraints: string;
  readonly hashes: readonly string[];
}

export interface LockFile {
  /** Absent if the project has none yet. */
  readonly file?: SourceFile;
  readonly entries: readonly LockEntry[];
}

const INVALID = 'Invalid dependency lock file';
const REPAIR = 'Restore the file from version control, or remove this entry and run "ordo init".';

function stringOf(expr: Expr): string {
  const value = constant(expr);
  return value.kind === 'string' ? value.value : fail(INVALID, `This must be a string. ${REPAIR}`, expr.range);
}

function hashOf(expr: Expr): string {
  const hash = stringOf(expr);
  return /^[^:]+:./.test(hash)
    ? hash
    : fail(INVALID, `A hash starts with its scheme, such as "h1:". ${REPAIR}`, expr.range);
}

function readEntry(block: Block): LockEntry {
  const source = block.labels[0]!;
  if (parseProviderSource(source) !== source) {
    fail(INVALID, `"${source}" is not a provider's full address in lower case. ${REPAIR}`, block.range);
  }
  const found = content(block.body, { arguments: ['version', 'constraints', 'hashes'], required: ['version'] });
  const [version, constraints, hashes] = ['version', 'constraints', 'hashes'].map((name) => found.arguments.get(name));
  const parsed = parseVersion(stringOf(version!.expr));
  if (!parsed) fail(INVALID, `This must be one exact version, such as "1.2.0". ${REPAIR}`, version!.range);
  return {
    source,
    version: formatVersion(parsed),
    constraints: constraints ? stringOf(constraints.expr) : '',
    hashes: hashes ? staticList(hashes.expr).map(hashOf) : [],
  };
}

export function readLockFile(dir: string): LockFile {
  const file = readSource(join(dir, LOCK_FILE), LOCK_FILE);
  if (!file) return { entries: [] };
  const entries = new Map<string, LockEntry>();
  for (const block of content(parseFile(file), { arguments: [], blocks: { provider: ['source'] } }).blocks) {
    const entry = readEntry(block);
    if (entries.has(entry.source)) fail(INVALID, `${entry.source} is locked twice. ${REPAIR}`, block.range);
    entries.set(entry.source, entry);
  }
  return { file, entries: [...entries.values()] };
}

/** Terraform locks a provider under both public hosts when the state spells it OpenTofu's way. Its own comes first. */
export function entriesFor(lock: LockFile, source: ProviderSource): LockEntry[] {
  const same = lock.entries.filter((entry) => providerId(entry.source) === providerId(source));
  return same.sort(
    (a, b) => Number(hostOf(b.source) === TERRAFORM_REGISTRY) - Number(hostOf(a.source) === TERRAFORM_REGISTRY),
  );
}

function formatEntry({ source, version, constraints, hashes }: LockEntry): string {
  const sorted = [...new Set(hashes)].sort();
  const lines = [
    ...(constraints
      ? [`version     = ${quote(version)}`, `constraints = ${quote(constraints)}`]
      : [`version = ${quote(version)}`]),
    ...(sorted.length > 0 ? ['hashes = [', ...sorted.map((hash) => `  ${quote(hash)},`), ']'] : []),
  ];
  return `\nprovider ${quote(source)} {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
}

function formatEntries(entries: readonly LockEntry[]): string {
  const key = (entry: LockEntry): string => entry.source.replaceAll('/', '\0');
  return entries
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1))
    .map(formatEntry)
    .join('');
}

/** As for the peers, a change of constraints alone is none. */
export function sameLocks(a: readonly LockEntry[], b: readonly LockEntry[]): boolean {
  const essence = (entries: readonly LockEntry[]): string =>
    formatEntries(entries.map((entry) => ({ ...entry, constraints: '' })));
  return essence(a) === essence(b);
}

/** The header names the peer whose spelling the entries have, so that its next change to the file is no larger. */
function headerFor(entries: readonly LockEntry[]): string {
  const peer = entries.some((entry) => hostOf(entry.source) === TERRAFORM_REGISTRY) ? 'terraform' : 'tofu';
  return `# This file is maintained automatically by "${peer} init".\n# Manual edits may be lost in future updates.\n`;
}

/** Keeps the opening comment and the line endings of the file that it replaces. */
export function writeLockFile(dir: string, previous: LockFile, entries: readonly LockEntry[]): void {
  const old = previous.file?.text ?? '';
  const header = /^(?:#.*\n)*/.exec(old.replaceAll('\r\n', '\n'))![0] || headerFor(entries);
  const text = header + formatEntries(entries);
  writeWhole(join(dir, LOCK_FILE), old.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
