import type { IncomingMessage } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { codeOf, DiagnosticError, error, messageOf } from '../../../diag/index.js';
import { request as send } from '../../../net/index.js';
import type { Connection } from './connection.js';

const REPLY_TIMEOUT_MS = 60_000;
const MAX_REASON_LENGTH = 500;

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** From `appPath`, or `/v1/apps`. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** Of the machine's lease. */
  readonly nonce?: string;
}

interface Failure {
  /** 0 if no usable reply came. */
  readonly status: number;
  readonly reason: string;
  /** Such as `insufficient_capacity`. */
  readonly code?: string;
  readonly requestId?: string;
  readonly retryAfterMs?: number;
}

export class ApiError extends DiagnosticError {
  /** An earlier attempt at the same request may have taken effect. */
  inDoubt = false;

  constructor(
    { method, path }: Request,
    readonly failure: Failure,
  ) {
    const { status, reason, requestId } = failure;
    const outcome = status === 0 ? 'got no usable reply' : `answered ${status}`;
    const id = requestId ? ` (request id ${requestId})` : '';
    const advice =
      status === 401 || status === 403 ? "\nCheck that the token is valid for the app's organization." : '';
    super([error('Fly.io request failed', `${method} ${path} ${outcome}: ${reason}${id}${advice}`)]);
  }
}

/** Whether `caught` is an answer from Fly with one of these statuses. */
export function answered(caught: unknown, ...statuses: number[]): caught is ApiError {
  return caught instanceof ApiError && statuses.includes(caught.failure.status);
}

/** Each name stays one segment, whatever it holds. */
export function appPath(app: string, ...below: string[]): string {
  const segments = [app, ...below].map((segment) => {
    // No escape keeps a URL parser from resolving these.
    if (/^\.{0,2}$/.test(segment))
      throw new DiagnosticError([error('Invalid Fly.io name', `"${segment}" names nothing.`)]);
    return encodeURIComponent(segment).replaceAll('*', '%2A');
  });
  return `/v1/apps/${segments.join('/')}`;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function printable(text: string, { secrets }: Connection): string {
  const redacted = secrets.reduce((rest, secret) => rest.replaceAll(secret, '(token)'), text);
  return redacted
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MAX_REASON_LENGTH);
}

function failureOf(response: IncomingMessage, text: string, connection: Connection): Failure {
  const body = (parse(text) ?? {}) as { message?: unknown; error?: unknown; status?: unknown };
  const reason = [body.message, body.error, text, response.statusMessage].find(
    (part) => part && typeof part === 'string',
  );
  return {
    status: response.statusCode ?? 0,
    reason: printable(String(reason ?? 'no reason given'), connection),
    code: typeof body.status === 'string' ? body.status : undefined,
    requestId: printable(String(response.headers['fly-request-id'] ?? ''), connection),
    retryAfterMs: Number(response.headers['retry-after']) * 1000 || undefined,
  };
}

/** Sends a request once, following no redirect. Resolves to the reply's JSON, or throws an `ApiError`. */
export async function exchange(connection: Connection, request: Request, signal?: AbortSignal): Promise<unknown> {
  const { method, path, query, body, nonce } = request;
  const url = new URL(connection.base + path);
  url.search = new URLSearchParams(query).toString();
  const headers = {
    authorization: connection.authorization,
    'content-type': 'application/json',
    ...(nonce && { 'fly-machine-lease-nonce': nonce }),
  };
  let response: IncomingMessage;
  let text: string;
  try {
    const { env } = connection;
    response = await send({ url, env, method, headers, body: JSON.stringify(body), idleMs: REPLY_TIMEOUT_MS, signal });
    text = await readText(response);
  } catch (caught) {
    const reason = printable(`${messageOf(caught) || codeOf(caught)} (${connection.base})`, connection);
    throw new ApiError(request, { status: 0, reason });
  }
  if (!response.statusCode || response.statusCode >= 300)
    throw new ApiError(request, failureOf(response, text, connection));
  const json = parse(text);
  if (method === 'DELETE' || (typeof json === 'object' && json !== null)) return json;
  throw new ApiError(request, { status: 0, reason: `the reply is not JSON: ${printable(text, connection)}` });
}
