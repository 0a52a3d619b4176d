// A data key from the transit engine of OpenBao, or of Vault, which has the same API.
import { readdirSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join, posix } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pauseAfter } from '../../../base/backoff.js';
import { type HttpRequest, redactUrl, request, trustedCertificates } from '../../../net/index.js';
import type { BackendContext } from '../../backend.js';
import { count, readNamedFile, requiredText, text, userPath, webUrl } from '../../remote/arguments.js';
import { causeOf, SILENCE_MS } from '../../remote/store.js';
import { parseObject } from '../envelope.js';
import { bytesAt, checkBase64, keyProvider, type Metadata } from './provider.js';

const RETRIES = 2;
const BACKOFF = { firstMs: 500 };
const TEMPORARY_REDIRECT = 307;
const REDIRECTS = [301, 302, TEMPORARY_REDIRECT, 308];
const ANSWER = "the server's answer";

/** OpenBao's client takes each of its variables under Vault's name too. */
function variable({ env }: BackendContext, name: string): string | undefined {
  return env[`BAO_${name}`] || env[`VAULT_${name}`] || undefined;
}

function isOn(context: BackendContext, name: string): boolean {
  return /^(?:1|t|true)$/i.test(variable(context, name) ?? '');
}

function authoritiesOf(context: BackendContext): string | (string | Buffer)[] {
  const [file, folder] = [variable(context, 'CACERT'), variable(context, 'CAPATH')];
  if (file) return [readNamedFile('BAO_CACERT', file, context)];
  const inFolder = (path: string): Buffer[] =>
    readdirSync(userPath(path, context)).map((name) => readNamedFile('BAO_CAPATH', join(path, name), context));
  return variable(context, 'CACERT_BYTES') ?? (folder ? inFolder(folder) : trustedCertificates(context.env));
}

function tlsOf(context: BackendContext): HttpRequest['tls'] {
  const pem = (name: string): Buffer | undefined => {
    const path = variable(context, name);
    return path ? readNamedFile(`BAO_${name}`, path, context) : undefined;
  };
  return {
    ca: authoritiesOf(context),
    cert: pem('CLIENT_CERT'),
    key: pem('CLIENT_KEY'),
    servername: variable(context, 'TLS_SERVER_NAME'),
    rejectUnauthorized: !isOn(context, 'SKIP_VERIFY'),
  };
}

/**
 * Why the token must not follow a redirect, if so. A standby server that cannot forward a call answers 307, with the same
 * call on the active one. OpenBao's client follows that once, and nothing else needs the token on another server.
 */
function objectionTo(status: number, from: URL, to: URL, context: BackendContext): string | undefined {
  if (isOn(context, 'DISABLE_REDIRECTS')) return 'BAO_DISABLE_REDIRECTS forbids that';
  if (to.protocol !== 'https:' && to.protocol !== from.protocol) return 'that is not encrypted';
  const call = from.pathname.slice(from.pathname.indexOf('/v1/'));
  const isStandby = status === TEMPORARY_REDIRECT && to.pathname.endsWith(call);
  if (isStandby || to.origin === from.origin) return undefined;
  return 'no standby server would. If that is your server, make it the "address"';
}

async function exchange(url: URL, input: Omit<HttpRequest, 'url'>, context: BackendContext): Promise<IncomingMessage> {
  const send = (to: URL): Promise<IncomingMessage> =>
    request({ ...input, url: to, tls: to.protocol === 'https:' ? tlsOf(context) : undefined });
  const first = await send(url);
  const { statusCode = 0, headers } = first;
  if (!REDIRECTS.includes(statusCode) || !headers.location) return first;
  first.destroy();
  const next = new URL(headers.location, url);
  const objection = objectionTo(statusCode, url, next, context);
  if (objection) throw new Error(`it redirects to ${redactUrl(next)}, but ${objection}`);
  const second = await send(next);
  if (!REDIRECTS.includes(second.statusCode ?? 0)) return second;
  second.destroy();
  throw new Error(`it redirects to ${redactUrl(next)}, which redirects again`);
}

/** The `data` of the answer. */
async function write(url: URL, token: string | undefined, json: object, context: BackendContext): Promise<Metadata> {
  const namespace = variable(context, 'NAMESPACE');
  const headers = {
    'x-vault-request': 'true',
    ...(token && { 'x-vault-token': token.trim() }),
    ...(namespace && { 'x-vault-namespace': namespace }),
  };
  const { env, signal } = context;
  const input = { env, signal, headers, method: 'PUT', body: JSON.stringify(json), idleMs: SILENCE_MS };
  for (let tries = 0; ; tries++) {
    const response = await exchange(url, input, context).catch((caught) => {
      throw new Error(`${redactUrl(url)}: ${causeOf(caught)}`);
    });
    const [status, body] = [response.statusCode ?? 0, parseObject(await readText(response))];
    if (status < 300) return (body?.data ?? {}) as Metadata;
    if (tries === RETRIES || (status < 500 && status !== 412 && status !== 429)) {
      const said = Array.isArray(body?.errors) ? body.errors.join(' ').replace(/\s+/g, ' ').trim() : '';
      throw new Error(`${redactUrl(url)} answered with HTTP status ${status}${said && `: ${said}`}`);
    }
    await sleep(pauseAfter(tries + 1, BACKOFF));
  }
}

export const openbao = keyProvider({
  arguments: {
    key_name: requiredText(),
    key_length: count(),
    transit_engine_path: text(),
    address: text('BAO_ADDR', 'VAULT_ADDR'),
    token: text('BAO_TOKEN', 'VAULT_TOKEN'),
    associated_data: text(),
  },
  open(settings, context) {
    const { key_name: name, key_length: length, transit_engine_path: engine = 'transit', address, token } = settings;
    checkBase64('associated_data', settings.associated_data);
    const associated = { associated_data: settings.associated_data || undefined };
    const bytes = length || 32;
    if (![16, 32, 64].includes(bytes)) throw new Error('"key_length" must be 16, 32 or 64');
    const server = webUrl('address', variable(context, 'AGENT_ADDR') ?? address ?? 'https://127.0.0.1:8200');
    const call = (action: string, json: object): Promise<Metadata> => {
      const url = new URL(server);
      url.pathname = posix.join(server.pathname, 'v1', engine, action, encodeURIComponent(name));
      return write(url, token, json, context);
    };
    return {
      async generate() {
        const data = await call('datakey/plaintext', { bits: bytes * 8, ...associated });
        if (typeof data.ciphertext !== 'string') throw new Error(`${ANSWER} has no "ciphertext"`);
        const meta = { ciphertext: Buffer.from(data.ciphertext).toString('base64'), ...associated };
        return { key: bytesAt(data, 'plaintext', ANSWER), meta };
      },
      async recover(meta) {
        const ciphertext = bytesAt(meta, 'ciphertext').toString();
        const data = await call('decrypt', { ciphertext, associated_data: meta.associated_data });
        return bytesAt(data, 'plaintext', ANSWER);
      },
    };
  },
});
