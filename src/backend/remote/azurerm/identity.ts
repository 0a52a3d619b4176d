// Who the run is to Entra ID. The ways of signing in are tried in the peers' order.
import * as identity from '@azure/identity';
import type { BackendContext } from '../../backend.js';
import { invalid, readNamedFile, webUrl } from '../arguments.js';
import { type Cloud, fetchJson } from './cloud.js';
import type { AzureSettings } from './index.js';

type Credential = identity.TokenCredential;

function valueOrFile(
  settings: AzureSettings,
  name: 'client_id' | 'client_secret' | 'oidc_token',
  context: BackendContext,
): string | undefined {
  const [value, path] = [settings[name], settings[`${name}_file_path`]];
  const inFile = path && readNamedFile(`${name}_file_path`, path, context).toString().trim();
  if (value && inFile && value.trim() !== inFile) invalid(`"${name}" and the file in "${name}_file_path" differ.`);
  return value || inFile || undefined;
}

/** The peers take a PKCS #12 bundle, and the SDK takes PEM. */
async function certificateOf(settings: AzureSettings, context: BackendContext): Promise<string> {
  const bundle = settings.client_certificate
    ? Buffer.from(settings.client_certificate, 'base64')
    : readNamedFile('client_certificate_path', settings.client_certificate_path!, context);
  const { asn1, pkcs12, pki } = (await import('node-forge')).default;
  try {
    const opened = pkcs12.pkcs12FromAsn1(
      asn1.fromDer(bundle.toString('binary')),
      settings.client_certificate_password ?? '',
    );
    const bags = opened.safeContents.flatMap(({ safeBags }) => safeBags);
    const key = bags.find((bag) => bag.key)!.key!;
    const own = bags.find(({ cert }) => (cert?.publicKey as typeof key | undefined)?.n.equals(key.n))!.cert!;
    return pki.privateKeyToPem(key) + pki.certificateToPem(own);
  } catch {
    return invalid(
      'The client certificate must be a PKCS #12 bundle with an RSA key, which "client_certificate_password" opens.',
    );
  }
}

/** Reads the token anew each time, since it is short-lived. */
async function oidcToken(settings: AzureSettings, cloud: Cloud, context: BackendContext): Promise<string> {
  const { env } = context;
  const given = valueOrFile(settings, 'oidc_token', context);
  if (given) return given;
  const file = env.AZURE_FEDERATED_TOKEN_FILE;
  if (file) return readNamedFile('AZURE_FEDERATED_TOKEN_FILE', file, context).toString().trim();
  if (!settings.oidc_request_url || !settings.oidc_request_token) {
    invalid('OIDC needs "oidc_token", "oidc_token_file_path", or "oidc_request_url" with "oidc_request_token".');
  }
  const url = webUrl('oidc_request_url', settings.oidc_request_url);
  if (!url.searchParams.has('audience')) url.searchParams.set('audience', cloud.exchange);
  const headers = { authorization: `Bearer ${settings.oidc_request_token}`, accept: 'application/json' };
  return (await fetchJson<{ value: string }>({ url, env, headers })).value;
}

/** The SDK cannot be given an endpoint for a managed identity. */
function managedAt(endpoint: string, clientId: string | undefined, { env }: BackendContext): Credential {
  return {
    async getToken(scopes) {
      const url = webUrl('msi_endpoint', endpoint);
      url.searchParams.set('api-version', '2018-02-01');
      url.searchParams.set('resource', [scopes].flat()[0]!.replace(/\/\.default$/, ''));
      if (clientId) url.searchParams.set('client_id', clientId);
      const reply = await fetchJson<Record<string, string>>({ url, env, headers: { metadata: 'true' } });
      return { token: reply.access_token!, expiresOnTimestamp: Number(reply.expires_on) * 1000 };
    },
  };
}

export async function credentialOf(
  settings: AzureSettings,
  cloud: Cloud,
  context: BackendContext,
): Promise<Credential> {
  const inCluster = settings.use_aks_workload_identity ? context.env : {};
  const clientId = valueOrFile(settings, 'client_id', context) ?? inCluster.AZURE_CLIENT_ID;
  const tenantId = settings.tenant_id || inCluster.AZURE_TENANT_ID;
  const application = (): [string, string] =>
    tenantId && clientId ? [tenantId, clientId] : invalid('A service principal needs "tenant_id" and "client_id".');
  const options = { authorityHost: cloud.login, disableInstanceDiscovery: true };

  if (settings.client_certificate || settings.client_certificate_path) {
    const certificate = await certificateOf(settings, context);
    return new identity.ClientCertificateCredential(...application(), { certificate }, options);
  }
  const secret = valueOrFile(settings, 'client_secret', context);
  if (secret) return new identity.ClientSecretCredential(...application(), secret, options);
  if (settings.use_oidc || settings.use_aks_workload_identity) {
    const { ado_pipeline_service_connection_id: connection, oidc_request_token: token } = settings;
    return connection && token && !settings.oidc_token && !settings.oidc_token_file_path
      ? new identity.AzurePipelinesCredential(...application(), connection, token, options)
      : new identity.ClientAssertionCredential(...application(), () => oidcToken(settings, cloud, context), options);
  }
  if (settings.use_msi) {
    if (settings.msi_endpoint) return managedAt(settings.msi_endpoint, clientId, context);
    return new identity.ManagedIdentityCredential({ clientId });
  }
  if (settings.use_cli === false) {
    invalid(
      'There is no way to sign in to Azure. Set "access_key", "sas_token", a client secret or certificate, "use_oidc", "use_msi" or "use_cli".',
    );
  }
  // The command takes a tenant or a subscription, and not both.
  return new identity.AzureCliCredential(
    tenantId ? { tenantId } : { subscription: settings.subscription_id || undefined },
  );
}
