// The light half of the clouds' key providers: their arguments and checks. Each signs in as that cloud's backend does,
// with the same arguments, and like it runs in a thread, which loads the SDK.
import type { Env } from '../../../base/environment.js';
import type { BackendContext } from '../../backend.js';
import { count, flag, group, requiredText, type SettingsOf, text, textMap, webUrl } from '../../remote/arguments.js';
import { SIGN_IN as AZURE_SIGN_IN } from '../../remote/azurerm/arguments.js';
import { SIGN_IN as GOOGLE_SIGN_IN } from '../../remote/gcs/arguments.js';
import { googleEnvironment } from '../../remote/gcs/environment.js';
import { interruptible } from '../../remote/interrupt.js';
import { SIGN_IN as AWS_SIGN_IN } from '../../remote/s3/arguments.js';
import { awsEnvironment, checkSignIn } from '../../remote/s3/environment.js';
import { callInThread } from '../../remote/thread.js';
import { required } from '../settings.js';
import { checkBase64, checkBetween, type Keys, keyProvider } from './provider.js';

/** The most that Cloud KMS encrypts with a hardware key, and more than Key Vault does. */
const MOST_KEY_BYTES = 1024;

/** `more` has the variables through which the SDK takes some of the settings. */
function keysInThread(type: string, settings: unknown, context: BackendContext, more: Env = {}): Keys {
  const { dir, dataDir, env, pid, signal } = context;
  const data = { type, settings, context: { dir, dataDir, pid, env: { ...env, ...more } } };
  const call = <T>(method: keyof Keys, ...args: unknown[]): Promise<T> =>
    interruptible(callInThread(data, method, args) as Promise<T>, signal);
  return { generate: () => call('generate'), recover: (meta) => call('recover', meta) };
}

const AWS_KMS = {
  ...AWS_SIGN_IN,
  endpoints: group({ sts: text(), iam: text() }),
  kms_key_id: requiredText(),
  key_spec: requiredText(),
  encryption_context: textMap,
};
export type AwsKmsSettings = SettingsOf<typeof AWS_KMS>;

export const awsKms = keyProvider({
  arguments: AWS_KMS,
  blocks: ['endpoints'],
  open(settings, context) {
    if (!/^AES_(?:128|256)$/.test(settings.key_spec)) throw new Error('"key_spec" must be AES_256 or AES_128');
    checkSignIn(settings);
    return keysInThread('aws_kms', settings, context, awsEnvironment(settings, context));
  },
});

const GCP_KMS = {
  ...GOOGLE_SIGN_IN,
  credentials: text('GOOGLE_CREDENTIALS'),
  kms_encryption_key: requiredText(),
  additional_authenticated_data: text(),
  key_length: required(count()),
};
export type GcpKmsSettings = SettingsOf<typeof GCP_KMS>;

export const gcpKms = keyProvider({
  arguments: GCP_KMS,
  open(settings, context) {
    checkBetween('key_length', settings.key_length, 1, MOST_KEY_BYTES);
    checkBase64('additional_authenticated_data', settings.additional_authenticated_data);
    return keysInThread('gcp_kms', settings, context, googleEnvironment(context));
  },
});

const AZURE_VAULT = {
  ...AZURE_SIGN_IN,
  vault_uri: requiredText(),
  vault_key_name: requiredText(),
  key_length: required(count()),
  symmetric: flag(),
  symmetric_key_size: count(),
};
export type AzureVaultSettings = SettingsOf<typeof AZURE_VAULT>;

export const azureVault = keyProvider({
  arguments: AZURE_VAULT,
  open(settings, context) {
    checkBetween('key_length', settings.key_length, 1, MOST_KEY_BYTES);
    if (webUrl('vault_uri', settings.vault_uri).protocol !== 'https:') throw new Error('"vault_uri" must be https://');
    if (!/^[a-z\d-]{1,127}$/i.test(settings.vault_key_name)) {
      throw new Error('"vault_key_name" must be 1 to 127 letters, digits and dashes');
    }
    if (settings.symmetric && ![128, 192, 256].includes(settings.symmetric_key_size ?? 0)) {
      throw new Error('with "symmetric", "symmetric_key_size" must be 128, 192 or 256');
    }
    return keysInThread('azure_vault', settings, context);
  },
});
