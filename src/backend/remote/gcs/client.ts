import { IdempotencyStrategy, Storage } from '@google-cloud/storage';
import { type AuthClient, GoogleAuth, Impersonated, OAuth2Client } from 'google-auth-library';
import type { BackendContext } from '../../backend.js';
import { invalid, readNamedFile, webUrl } from '../arguments.js';
import { SILENCE_MS } from '../store.js';
import type { GcsSettings } from './index.js';

const STORAGE_SCOPE = 'https://www.googleapis.com/auth/devstorage.read_write';
const CLOUD_SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

function credentialsOf(given: string, context: BackendContext): object {
  const text = given.trimStart().startsWith('{') ? given : readNamedFile('credentials', given, context).toString();
  try {
    return JSON.parse(text);
  } catch {
    return invalid('"credentials" must be a key in JSON, or the path of one.');
  }
}

async function ownIdentity(settings: GcsSettings, context: BackendContext): Promise<AuthClient> {
  if (settings.access_token) {
    const client = new OAuth2Client();
    client.setCredentials({ access_token: settings.access_token });
    return client;
  }
  return new GoogleAuth({
    scopes: settings.impersonate_service_account ? CLOUD_SCOPE : [STORAGE_SCOPE, CLOUD_SCOPE],
    credentials: settings.credentials ? credentialsOf(settings.credentials, context) : undefined,
    universeDomain: settings.universe_domain || undefined,
    // No request needs a project. Without one, the SDK would ask gcloud and the metadata server for it.
    projectId: '-',
  }).getClient() as Promise<AuthClient>;
}

async function identity(settings: GcsSettings, context: BackendContext): Promise<AuthClient> {
  const sourceClient = await ownIdentity(settings, context);
  if (!settings.impersonate_service_account) return sourceClient;
  return new Impersonated({
    sourceClient,
    targetPrincipal: settings.impersonate_service_account,
    targetScopes: [STORAGE_SCOPE],
    delegates: settings.impersonate_service_account_delegates?.map((name) => `projects/-/serviceAccounts/${name}`),
    universeDomain: settings.universe_domain || undefined,
  });
}

export async function storageOf(settings: GcsSettings, context: BackendContext): Promise<Storage> {
  const endpoint = settings.storage_custom_endpoint;
  return new Storage({
    authClient: await identity(settings, context),
    projectId: '-',
    apiEndpoint: endpoint
      ? webUrl('storage_custom_endpoint', endpoint).href.replace(/\/storage\/v1\b.*$/, '')
      : undefined,
    useAuthWithCustomEndpoint: true,
    universeDomain: settings.universe_domain || undefined,
    timeout: SILENCE_MS,
    // Writing the same state twice does no harm.
    retryOptions: { idempotencyStrategy: IdempotencyStrategy.RetryAlways, maxRetryDelay: 1 },
  });
}
