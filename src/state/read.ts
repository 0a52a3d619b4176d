import { decodeText, diagnosticsOf, fail, messageOf, placeOf, positionOf } from '../diag/index.js';
import { parseJson, typeFromJson, ValueError, valueFromJson } from '../value/index.js';
import { readChecks } from './checks.js';
import { Fields } from './fields.js';
import type { CheckResult, State, StoredInstance, StoredOutput, UnknownFields } from './model.js';
import { ResourceReader } from './read-resource.js';
import { readRoster } from './roster.js';
import { Malformed, Scanner } from './scan.js';

export const FORMAT_VERSION = 4;

/** The summary of each error that says that a state is broken, rather than of a kind that ordo cannot read. */
export const DAMAGED = 'Damaged state file';

function readOutput(fields: Fields, name: string): StoredOutput {
  const type = fields.json('type') ?? fields.fail(`the output "${name}" has no "type"`);
  const json = fields.json('value') ?? 'null';
  const sensitive = fields.flag('sensitive');
  const deprecated = fields.string('deprecated');
  try {
    const value = valueFromJson(parseJson(json), typeFromJson(parseJson(type)));
    return deprecated ? { value, sensitive, deprecated } : { value, sensitive };
  } catch (caught) {
    const reason = caught instanceof ValueError ? 'its value does not fit its "type"' : messageOf(caught);
    return fields.fail(`the output "${name}" cannot be read: ${reason}`);
  }
}

/** Tells what kind of file this is before its content is judged. The version is nearly always the first field. */
function checkFormat(text: string, name: string): void {
  if (/^\s*\{\s*"version"\s*:\s*4\s*,/.test(text)) return;
  const fields = new Fields(new Scanner(text));
  if (fields.raw('encrypted_data')) {
    fail(DAMAGED, `${name} is encrypted, but lacks its "encryption_version".`);
  }
  if (fields.raw('format_version')) {
    fail('Not a state file', `${name} holds the output of "show -json". Get the state itself with "state pull".`);
  }
  const version = fields.count('version') ?? fields.fail('it has no "version", so it is not a state');
  if (version === FORMAT_VERSION) return;
  const advice =
    version > FORMAT_VERSION
      ? 'Upgrade ordo, or use the program that wrote it.'
      : 'Run "apply -refresh-only" once with Terraform or OpenTofu to upgrade it.';
  fail(
    'Unsupported state file format',
    `${name} has format version ${version}, and ordo reads version ${FORMAT_VERSION}. It was not changed. ${advice}`,
  );
}

function readState(text: string): State {
  const scanner = new Scanner(text);
  const resources = new ResourceReader();
  const outputs = new Map<string, StoredOutput>();
  const outputFields = new Map<string, UnknownFields>();
  let checks: CheckResult[] = [];
  const addOutput = (name: string): void => {
    const fields = new Fields(scanner);
    outputs.set(name, readOutput(fields, name));
    const unknown = fields.rest();
    if (unknown) outputFields.set(name, unknown);
  };
  const nested = new Map<string, () => void>([
    ['resources', () => scanner.elements(() => resources.read(scanner))],
    ['outputs', () => scanner.skipNull() || scanner.members(addOutput)],
    ['check_results', () => (checks = readChecks(scanner))],
  ]);
  const fields = new Fields(scanner, nested);
  scanner.end();
  fields.raw('version');
  fields.raw('terraform_version');
  return {
    lineage: fields.string('lineage') ?? '',
    serial: fields.count('serial') ?? 0,
    instances: resources.instances,
    outputs,
    checks,
    roster: readRoster(fields),
    unknownFields: fields.rest(),
    resourceFields: resources.unknownFields,
    outputFields,
  };
}

function describeFault(text: string, name: string, fault: Malformed): string {
  const conflict = /^(?:<{7}|={7}|>{7})(?: |\r?$)/m.exec(text);
  const { line } = positionOf({ name, text }, conflict?.index ?? fault.offset);
  return `${name}, line ${line}: ${conflict ? 'it holds the markers of an unresolved merge conflict' : fault.message}.`;
}

/** Reads a state file's text. Nothing but a whole, valid state is accepted: an empty text is not an empty state. */
export function parseState(text: string, name: string): State {
  if (!/[^\s\0]/.test(text)) fail(DAMAGED, `${name} is empty, which is what a crash or a full disk can leave.`);
  try {
    checkFormat(text, name);
    return readState(text);
  } catch (caught) {
    if (!(caught instanceof Malformed)) throw caught;
    return fail(DAMAGED, describeFault(text, name, caught));
  }
}

/** Reads a state file from its bytes, which an editor or a shell may have given a byte order mark. */
export function decodeState(bytes: Uint8Array, name: string): State {
  let text: string;
  try {
    text = decodeText(bytes, name);
  } catch (caught) {
    // The place is given in words: a range would show the line, which may hold a secret.
    const { summary, detail, range } = diagnosticsOf(caught)[0]!;
    return fail(DAMAGED, `${summary}${range ? ` at ${placeOf(range)}` : ''}. ${detail}`);
  }
  return parseState(text, name);
}

/** Reads what `formatStoredInstance` wrote; undefined if the text is anything else. */
export function parseStoredInstance(text: string): StoredInstance | undefined {
  const reader = new ResourceReader();
  try {
    reader.read(new Scanner(text));
  } catch (caught) {
    if (caught instanceof Malformed) return undefined;
    throw caught;
  }
  return reader.instances.values().next().value;
}
