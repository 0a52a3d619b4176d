// A random key, which Google's Cloud KMS encrypts. This runs in the thread that cloud.ts starts.
import { randomBytes } from 'node:crypto';
import type { BackendContext } from '../../backend.js';
import { fetchJson } from '../../remote/fetch-json.js';
import { googleIdentity } from '../../remote/gcs/identity.js';
import type { GcpKmsSettings } from './cloud.js';
import { bytesAt, type Keys, type Metadata } from './provider.js';

const SCOPE = 'https://www.googleapis.com/auth/cloudkms';
const ANSWER = 'the answer of Cloud KMS';

/** No argument sets the `endpoint`, as in OpenTofu. */
export async function connect(
  settings: GcpKmsSettings,
  context: BackendContext,
  endpoint = 'https://cloudkms.googleapis.com',
): Promise<Keys> {
  const identity = await googleIdentity(settings, SCOPE, context);
  const name = settings.kms_encryption_key.split('/').map(encodeURIComponent).join('/');

  async function call(action: string, field: string, bytes: Buffer): Promise<Metadata> {
    const url = new URL(`${endpoint}/v1/${name}:${action}`);
    const headers = { ...(await identity.getRequestHeaders()), 'content-type': 'application/json' };
    const additionalAuthenticatedData = settings.additional_authenticated_data || undefined;
    const body = JSON.stringify({ [field]: bytes.toString('base64'), additionalAuthenticatedData });
    return fetchJson({ url, env: context.env, method: 'POST', headers, body });
  }

  return {
    async generate() {
      const key = randomBytes(settings.key_length);
      const ciphertext = bytesAt(await call('encrypt', 'plaintext', key), 'ciphertext', ANSWER);
      return { key, meta: { ciphertext: ciphertext.toString('base64') } };
    },
    recover: async (meta) =>
      bytesAt(await call('decrypt', 'ciphertext', bytesAt(meta, 'ciphertext')), 'plaintext', ANSWER),
  };
}
