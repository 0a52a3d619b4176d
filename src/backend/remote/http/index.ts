import { redactUrl } from '../../../net/index.js';
import { count, flag, invalid, only, requiredText, type SettingsOf, text, textMap, webUrl } from '../arguments.js';
import { remoteType } from '../index.js';
import { connect } from './store.js';

const ARGUMENTS = {
  address: requiredText('TF_HTTP_ADDRESS'),
  update_method: text('TF_HTTP_UPDATE_METHOD'),
  lock_address: text('TF_HTTP_LOCK_ADDRESS'),
  lock_method: text('TF_HTTP_LOCK_METHOD'),
  unlock_address: text('TF_HTTP_UNLOCK_ADDRESS'),
  unlock_method: text('TF_HTTP_UNLOCK_METHOD'),
  username: text('TF_HTTP_USERNAME'),
  password: text('TF_HTTP_PASSWORD'),
  headers: only('opentofu', textMap),
  skip_cert_verification: flag(),
  retry_max: count('TF_HTTP_RETRY_MAX'),
  retry_wait_min: count('TF_HTTP_RETRY_WAIT_MIN'),
  retry_wait_max: count('TF_HTTP_RETRY_WAIT_MAX'),
  client_ca_certificate_pem: text('TF_HTTP_CLIENT_CA_CERTIFICATE_PEM'),
  client_certificate_pem: text('TF_HTTP_CLIENT_CERTIFICATE_PEM'),
  client_private_key_pem: text('TF_HTTP_CLIENT_PRIVATE_KEY_PEM'),
};

export type HttpSettings = SettingsOf<typeof ARGUMENTS>;

function checkHeaders({ headers = {}, username }: HttpSettings): void {
  for (const [name, value] of Object.entries(headers)) {
    const header = `The header ${JSON.stringify(name)} in "headers"`;
    if (!/^[\w-]+$/.test(name) || !/^[\t -~]+$/.test(value)) invalid(`${header} must be one line of ASCII.`);
    if (/^content-(?:type|md5|length)$/i.test(name)) invalid(`${header} is one that ordo sets.`);
    if (username && /^authorization$/i.test(name)) invalid(`${header} and "username" exclude each other.`);
  }
}

export const http = remoteType({
  type: 'http',
  arguments: ARGUMENTS,
  single: true,
  place(settings) {
    checkHeaders(settings);
    if (!settings.client_certificate_pem !== !settings.client_private_key_pem) {
      invalid('"client_certificate_pem" and "client_private_key_pem" must be set together.');
    }
    const url = webUrl('address', settings.address);
    return { name: () => redactUrl(url), identity: url.search, locks: settings.lock_address ? 'lasting' : 'none' };
  },
  connect,
});
