// From the `encryption` block and `TF_ENCRYPTION` to a cipher for each thing that can be encrypted.
import { getOrCreate } from '../../base/collections.js';
import {
  decodeEncryption,
  type EncryptionBlock,
  type EncryptionPart,
  type EncryptionTarget,
  mergeEncryption,
  traversal,
} from '../../config/index.js';
import { concealing, type Diagnostic, DiagnosticError, diagnosticsOf, didYouMean, fail } from '../../diag/index.js';
import { parseFile, parseJsonFile } from '../../hcl/index.js';
import type { Scope } from '../../lang/index.js';
import type { BackendContext } from '../backend.js';
import type { Cipher, Opened, Sealed, Sealer } from './cipher.js';
import { blaming, causeOf, KEY_FAILED, Keyring, type KeySource, partAt } from './keyring.js';
import { METHODS, type Method } from './methods.js';

const VARIABLE = 'TF_ENCRYPTION';
const UNENCRYPTED = 'unencrypted';

/** Each is undefined if the configuration has no block for it. */
export interface Encryption {
  state(): Cipher | undefined;
  /** A plan holds the state, so with no block of its own it takes the state's. */
  plan(): Cipher | undefined;
  /** For the instance of `terraform_remote_state` at this address. */
  remoteState(address: string): Cipher | undefined;
}

const WORD = /[\p{L}\p{N}_-]+/gu;
/** How a block's header, or a reference that is meant as one, starts. */
const NO_SECRET =
  /^"?(?:key_provider|method|state|plan|fallback|default|remote_state_data_sources?|var|local)(?![\w-])/;

/** A detail may repeat the text that it is about, such as a passphrase whose quotes a shell has taken. */
function withoutQuoting(diagnostic: Diagnostic): Diagnostic {
  const { range, detail } = diagnostic;
  if (range?.file.name !== VARIABLE) return diagnostic;
  const { file, start, end } = range;
  // A syntax error may point just past the word that it repeats.
  const [own, before] = [file.text.slice(start, end), file.text.slice(0, start).match(WORD)?.at(-1) ?? ''];
  const text = own.match(WORD) ? own : before;
  if (NO_SECRET.test(text)) return diagnostic;
  const words = new Set(text.match(WORD));
  return { ...diagnostic, detail: detail?.replace(WORD, (word) => (words.has(word) ? '***' : word)) };
}

/** An error quotes the line that it is about, and the lines of `TF_ENCRYPTION` hold passphrases. */
function failConcealed(caught: unknown): never {
  const diagnostics = diagnosticsOf(caught);
  if (!diagnostics.some(({ range }) => range?.file.name === VARIABLE)) throw caught;
  return concealing([], () => {
    throw new DiagnosticError(diagnostics.map(withoutQuoting));
  });
}

function concealed<T>(action: () => T): T {
  try {
    return action();
  } catch (caught) {
    return failConcealed(caught);
  }
}

function withEnvironment(declared: EncryptionBlock | undefined, given = ''): EncryptionBlock | undefined {
  // A value that was read from a file may start with a byte order mark.
  const file = { name: VARIABLE, text: given.replace(/^\ufeff/, '') };
  if (!file.text.trim()) return declared;
  const body = file.text.trimStart().startsWith('{') ? parseJsonFile(file) : parseFile(file);
  return mergeEncryption(declared, decodeEncryption(body, { file, start: 0, end: 0 }));
}

/** The target's own method, and then those of its fallbacks. */
function methodsOf(
  block: EncryptionBlock,
  name: string,
  { method, fallback, range }: EncryptionTarget,
): EncryptionPart[] {
  if (!method)
    fail('Missing encryption method', `The "${name}" block needs a "method", here or in ${VARIABLE}.`, range);
  const reference = traversal(method, '"method"');
  if (reference.name !== 'method' || reference.steps.length !== 2) {
    fail('Invalid encryption method identifier', 'Name a method, such as method.aes_gcm.main.', method.range);
  }
  const part = partAt(block, reference);
  const types = [...METHODS.keys(), UNENCRYPTED];
  if (!types.includes(part.type)) {
    const detail = `There is no method "${part.type}". These exist: ${types.join(', ')}.${didYouMean(part.type, types)}`;
    fail('Unknown encryption method type', detail, part.range);
  }
  return [part, ...(fallback ? methodsOf(block, 'fallback', fallback) : [])];
}

class TargetCipher implements Cipher {
  readonly encrypts: boolean;
  readonly acceptsPlain: boolean;
  readonly enforced: boolean;
  private readonly methods: readonly EncryptionPart[];
  private readonly recovered = new Map<string, Promise<Uint8Array | undefined>>();
  private sealing?: Promise<Sealer>;

  constructor(
    private readonly source: KeySource,
    readonly target: string,
    declared: EncryptionTarget,
  ) {
    this.methods = methodsOf(source.block, target, declared);
    this.encrypts = this.methods[0]!.type !== UNENCRYPTED;
    this.acceptsPlain = this.methods.some(({ type }) => type === UNENCRYPTED);
    this.enforced = declared.enforced === true;
    if (this.enforced && this.acceptsPlain) {
      const detail = `The "${target}" block is "enforced", so neither its method nor a fallback may be "${UNENCRYPTED}".`;
      fail('Unencrypted method is forbidden', detail, declared.range);
    }
  }

  async sealer(): Promise<Sealer | undefined> {
    if (this.encrypts) this.sealing ??= this.newSealer().catch(failConcealed);
    return this.sealing;
  }

  async open(sealed: Sealed, name: string): Promise<Opened<Buffer>> {
    const failures: string[] = [];
    for (const [index, part] of this.methods.entries()) {
      const method = METHODS.get(part.type);
      const result = method && (await this.tryMethod(part, method, sealed).catch(failConcealed));
      if (typeof result === 'string') failures.push(`  ${part.address}: ${result}`);
      else if (result) return { content: result, outdated: index > 0 };
    }
    const lines = [
      `${name} is encrypted, and no method of the "${this.target}" block can read it. Nothing was changed.`,
      ...failures,
      'If it was written with an earlier key, add the method of that key as a "fallback".',
    ];
    return fail('Decryption failed', lines.join('\n'));
  }

  private async newSealer(): Promise<Sealer> {
    const part = this.methods[0]!;
    const [method, keyring] = [METHODS.get(part.type)!, new Keyring(this.source)];
    const settings = await keyring.settings(part, method.arguments);
    const encrypt = await blaming(part, () => method.encryptor(settings, this.source.context));
    const meta = Object.fromEntries(keyring.made);
    return (plain) => {
      try {
        return { meta, data: encrypt(plain) };
      } catch (caught) {
        return fail('Encryption method failed', `${part.address}: ${causeOf(caught)}`);
      }
    };
  }

  /** The content, or why this method cannot read it. */
  private async tryMethod(part: EncryptionPart, method: Method, { meta, data }: Sealed): Promise<Buffer | string> {
    const keyring = new Keyring(this.source, meta, this.recovered);
    try {
      return await method.decrypt(await keyring.settings(part, method.arguments), data, this.source.context);
    } catch (caught) {
      // A service that refuses one key says nothing about the fallback's. But a mistake in the block is always reported.
      if (caught instanceof DiagnosticError && caught.diagnostics[0]!.summary !== KEY_FAILED) throw caught;
      if (caught instanceof DiagnosticError || keyring.missing.length === 0) return causeOf(caught);
      const present = Object.keys(meta).map((each) => JSON.stringify(each));
      const instead = `, but for ${present.join(' and ')}. After a rename, set "encrypted_metadata_alias" to the old name`;
      return `the data has no metadata for "${keyring.missing[0]}"${present.length > 0 ? instead : ''}.`;
    }
  }
}

/** What `remote_state_data_source` calls a data source: `module.net.data.terraform_remote_state.a[0]` is `net.a[0]`. */
function remoteName(address: string): string {
  return address.replace('data.terraform_remote_state.', '').replace(/^module\./, '');
}

/** Evaluates nothing yet. `scope` holds the variables and locals that the block may use. */
export function configuredEncryption(
  declared: EncryptionBlock | undefined,
  scope: Scope,
  context: BackendContext,
): Encryption | undefined {
  const block = concealed(() => withEnvironment(declared, context.env[VARIABLE]));
  if (!block) return undefined;
  const ciphers = new Map<EncryptionTarget, Cipher>();
  const cipherOf = (name: string, target: EncryptionTarget | undefined): Cipher | undefined =>
    target &&
    getOrCreate(ciphers, target, () => concealed(() => new TargetCipher({ block, scope, context }, name, target)));
  return {
    state: () => cipherOf('state', block.state),
    plan: () => cipherOf('plan', block.plan) ?? cipherOf('state', block.state),
    remoteState: (address) =>
      cipherOf('remote_state_data_source', block.remotes.get(remoteName(address))) ??
      cipherOf('default', block.remoteDefault),
  };
}
