import type { BackendContext } from '../../backend.js';
import type { Arguments, SettingsOf } from '../../remote/arguments.js';

/** What is stored beside the data, with OpenTofu's field names. Bytes are in base64. */
export type Metadata = Readonly<Record<string, unknown>>;

/** Arguments and results are plain data, so that it can run in a thread. The message of a failure must hold no secret. */
export interface Keys {
  /** A new key, and what it takes to get it again. */
  generate(): Promise<{ key: Uint8Array; meta: Metadata }>;
  /** Undefined if a key that this one is made from cannot be had. */
  recover(meta: Metadata): Promise<Uint8Array | undefined>;
  /** For a provider whose key may not depend on any metadata. */
  recoverWithoutMetadata?(): Promise<Uint8Array | undefined>;
}

/** A type of `key_provider` block. */
export interface KeyProvider<A extends Arguments = Arguments> {
  readonly arguments: A;
  /** The arguments that are written as a nested block. */
  readonly blocks?: readonly string[];
  /** Checks the settings, and makes no request yet. */
  open(settings: SettingsOf<A>, context: BackendContext): Keys;
}

export function keyProvider<A extends Arguments>(definition: KeyProvider<A>): KeyProvider {
  return definition;
}

/** The bytes in a field of some metadata, or of a service's answer. */
export function bytesAt(json: Metadata | undefined, name: string, owner = 'the stored metadata'): Buffer {
  const text = json?.[name];
  if (typeof text !== 'string' || !text) throw new Error(`${owner} has no "${name}"`);
  return Buffer.from(text, 'base64');
}

export function checkBetween(name: string, value: number, least: number, most: number): void {
  if (!(Number.isInteger(value) && value >= least && value <= most)) {
    throw new Error(`"${name}" must be from ${least} to ${most}`);
  }
}

export function checkBase64(name: string, text = ''): void {
  if (text.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(text)) throw new Error(`"${name}" must be in base64`);
}
