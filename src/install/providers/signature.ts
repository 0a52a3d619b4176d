import type { Key, PartialConfig } from 'openpgp';
import { messageOf } from '../../diag/index.js';
import { Problem } from '../problem.js';

export interface Signer {
  readonly keyId: string;
  /** Whether the key or the signature has expired by now. */
  readonly expired: boolean;
}

// Published providers are signed with DSA keys and with short RSA keys too, and the peers accept those.
const LENIENT: PartialConfig = { rejectPublicKeyAlgorithms: new Set(), minRSABits: 1024 };

async function check(document: Uint8Array, detached: Uint8Array, armoredKeys: readonly string[]): Promise<Signer> {
  const pgp = await import('openpgp');
  const signature = await pgp.readSignature({ binarySignature: detached });
  const issuers = signature.getSigningKeyIDs();
  const keys = (await Promise.all(armoredKeys.map((text) => pgp.readKeys({ armoredKeys: text })))).flat();
  const candidates = keys.filter((key) => issuers.some((id) => key.getKeys(id).length > 0));
  const verify = async (key: Key, date: Date | null): Promise<void> => {
    const message = await pgp.createMessage({ binary: document });
    await pgp.verify({ message, signature, verificationKeys: key, date, expectSigned: true, config: LENIENT });
  };
  let failure: unknown = new Error('none of the keys that the registry lists made it');
  // A key may be listed twice, before and after its life was extended.
  for (const date of [new Date(), null]) {
    for (const key of candidates) {
      try {
        await verify(key, date);
        if (date)
          await key.getSigningKey(
            issuers.find((id) => key.getKeys(id).length > 0),
            date,
            undefined,
            { ...pgp.config, ...LENIENT },
          );
        return { keyId: key.getKeyID().toHex().toUpperCase(), expired: date === null };
      } catch (caught) {
        failure = caught;
      }
    }
  }
  throw failure;
}

/** Checks a detached OpenPGP signature against the registry's keys. */
export async function verifySignature(
  document: Uint8Array,
  signature: Uint8Array,
  armoredKeys: readonly string[],
): Promise<Signer> {
  try {
    return await check(document, signature, armoredKeys);
  } catch (caught) {
    throw new Problem(`the signature on its checksums is not valid (${messageOf(caught)}). Tell the provider's author`);
  }
}
