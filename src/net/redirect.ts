// Redirects, followed as a Go program follows them, except that none may drop the encryption or turn a write into a read.
import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { type HttpRequest, request } from './request.js';

const MOST_REDIRECTS = 10;
/** After the other redirects a client sends a GET, so a write would seem to succeed. */
const KEEP_THE_METHOD = [307, 308];
const REDIRECTS = [301, 302, 303, ...KEEP_THE_METHOD];

export interface Arrival {
  readonly response: IncomingMessage;
  /** Of the server that gave the response. */
  readonly url: URL;
  /** Why the response, a redirect, was not followed. */
  readonly refused?: 'invalid' | 'unencrypted' | 'too-many';
}

/** `credentials` are headers for the first URL's origin only, and never go to another that it redirects to. */
export async function requestFollowing(input: HttpRequest, credentials: HttpRequest['headers']): Promise<Arrival> {
  const followed = (input.method ?? 'GET') === 'GET' ? REDIRECTS : KEEP_THE_METHOD;
  let { url, path } = input;
  for (let redirects = 0; ; redirects++) {
    const headers = { ...(url.origin === input.url.origin && credentials), ...input.headers };
    const response = await request({ ...input, url, path, headers });
    const { location } = response.headers;
    if (!location || !followed.includes(response.statusCode ?? 0)) return { response, url };
    const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (!next || !/^https?:$/.test(next.protocol)) return { response, url, refused: 'invalid' };
    if (url.protocol === 'https:' && next.protocol !== 'https:') return { response, url, refused: 'unencrypted' };
    if (redirects === MOST_REDIRECTS) return { response, url, refused: 'too-many' };
    response.destroy();
    [url, path] = [next, undefined];
  }
}

/**
 * Keeps every HTTP client of this thread from following a redirect to another origin. Google's SDK has no setting for that,
 * and would take along a state, its encryption key and, to another port or a subdomain, the token. Node tells of each
 * response before its client sees it, and with no `location` the client takes the redirect for a failure.
 */
export function confineRedirects(): void {
  subscribe('http.client.response.finish', (exchange) => {
    const { request: sent, response } = exchange as { request: ClientRequest; response: IncomingMessage };
    const { statusCode = 0, headers } = response;
    if (!headers.location || !REDIRECTS.includes(statusCode)) return;
    const asked = `${sent.protocol}//${sent.getHeader('host')}`;
    const stays =
      URL.canParse(headers.location, asked) && new URL(headers.location, asked).origin === new URL(asked).origin;
    if (!stays) delete headers.location;
  });
}
