// A data key from AWS KMS. This runs in the thread that cloud.ts starts.
import { type DataKeySpec, KMS } from '@aws-sdk/client-kms';
import type { BackendContext } from '../../backend.js';
import { clientConfig } from '../../remote/s3/client.js';
import type { AwsKmsSettings } from './cloud.js';
import { bytesAt, type Keys } from './provider.js';

/** The SDK has the kind of a refusal only in the error's name, and some come with no message. */
function failNamed({ name, message }: Error): never {
  throw new Error(name === 'Error' ? message : `${name}: ${message}`);
}

export async function connect(settings: AwsKmsSettings, context: BackendContext): Promise<Keys> {
  const kms = new KMS(await clientConfig(settings, context));
  const KeyId = settings.kms_key_id;
  return {
    async generate() {
      const { key_spec: spec, encryption_context: EncryptionContext } = settings;
      const made = await kms
        .generateDataKey({ KeyId, KeySpec: spec as DataKeySpec, EncryptionContext })
        .catch(failNamed);
      const blob = Buffer.from(made.CiphertextBlob!).toString('base64');
      return { key: made.Plaintext!, meta: { ciphertext_blob: blob, encryption_context: EncryptionContext } };
    },
    async recover(meta) {
      const CiphertextBlob = bytesAt(meta, 'ciphertext_blob');
      const EncryptionContext = meta.encryption_context as Record<string, string> | undefined;
      return (await kms.decrypt({ KeyId, CiphertextBlob, EncryptionContext }).catch(failNamed)).Plaintext;
    },
  };
}
