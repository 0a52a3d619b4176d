import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import type { SecureContextOptions } from 'node:tls';
import { VERSION } from '../version.js';
import { type Env, proxyFor } from './proxy.js';
import { trustOf } from './trust.js';

export interface HttpRequest {
  readonly url: URL;
  readonly env: Env;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** How long the server may stay silent, before the answer or in the middle of it. */
  readonly idleMs: number;
  readonly signal?: AbortSignal;
  /** In place of the certificates that the environment names. */
  readonly tls?: SecureContextOptions & { readonly rejectUnauthorized?: boolean };
}

/** For messages: a URL's user and query often hold secrets. */
export function redactUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

function failure(message: string, code: string): Error {
  return Object.assign(new Error(message), { code });
}

function basic({ username, password }: URL): string {
  return `Basic ${Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`).toString('base64')}`;
}

async function route({ url, env, headers, tls }: HttpRequest, signal: AbortSignal): Promise<[URL, RequestOptions]> {
  const secure = url.protocol === 'https:';
  const options = {
    headers: { 'user-agent': `ordo/${VERSION}`, ...headers },
    ...(secure && (tls ?? { secureContext: trustOf(env) })),
  };
  const address = proxyFor(url, env);
  if (!address) return [url, options];
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw failure('the proxy in HTTPS_PROXY or HTTP_PROXY must be an http:// or https:// URL', 'EPROXY');
  }
  const proxy = new URL(address);
  const toProxy = proxy.protocol === 'https:' ? { secureContext: trustOf(env) } : {};
  if (secure) {
    const { HttpsProxyAgent } = await import('https-proxy-agent');
    return [url, { ...options, agent: new HttpsProxyAgent(proxy, { ...toProxy, signal }) }];
  }
  const forwarded = {
    ...(url.username && { authorization: basic(url) }),
    ...(proxy.username && { 'proxy-authorization': basic(proxy) }),
    ...options.headers,
    host: url.host,
  };
  return [new URL(proxy.origin), { ...toProxy, path: redactUrl(url) + url.search, headers: forwarded }];
}

/** One exchange, through the environment's proxy. Follows no redirect. Every failure is an error with a `code`. */
export async function request(input: HttpRequest): Promise<IncomingMessage> {
  // A tunnel that is still being set up has no socket that the request could close.
  const tunnel = new AbortController();
  const [target, options] = await route(input, tunnel.signal);
  return new Promise((resolve, reject) => {
    const transport = target.protocol === 'https:' ? https : http;
    const outgoing = transport.request(target, { ...options, method: input.method, signal: input.signal });
    const silence = (): Error => failure(`the server was silent for ${input.idleMs / 1000} s`, 'ETIMEDOUT');
    const giveUp = (cause: Error): void => {
      clearTimeout(timer);
      reject(cause);
      outgoing.destroy();
      tunnel.abort();
    };
    const timer = setTimeout(() => giveUp(silence()), input.idleMs);
    outgoing.on('error', giveUp).on('response', (response) => {
      clearTimeout(timer);
      outgoing.setTimeout(input.idleMs, () => response.destroy(silence()));
      resolve(response);
    });
    outgoing.end(input.body);
  });
}
