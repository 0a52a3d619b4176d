// A gRPC client with only what plugins need: unary calls, and one stream to listen to.
import { type ClientHttp2Session, type ClientHttp2Stream, connect, type IncomingHttpHeaders } from 'node:http2';
import { connect as connectSocket, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { messageOf } from '../../diag/index.js';
import { type Credentials, certificatePem, PEER_NAME } from '../protocol/certificate.js';
import { CallError, STATUS, unframer } from '../protocol/frames.js';
import type { Endpoint } from './handshake.js';

/** Wide enough that no reply waits for the reader's permission to go on. */
const WINDOW = 2 ** 26;

function openSocket({ network, address, certificate }: Endpoint, credentials?: Credentials): Socket {
  const colon = address.lastIndexOf(':');
  const host = address.slice(0, colon).replace(/^\[|\]$/g, '');
  const target = network === 'unix' ? { path: address } : { host, port: Number(address.slice(colon + 1)) };
  if (!certificate) return connectSocket(target);
  const identity = { key: credentials?.key, cert: credentials?.cert };
  const trust = { ca: certificatePem(certificate), servername: PEER_NAME, rejectUnauthorized: true };
  return connectTls({ ...target, ...identity, ...trust, ALPNProtocols: ['h2'] });
}

function failureIn(headers: IncomingHttpHeaders): CallError | undefined {
  const status = Number(headers['grpc-status'] ?? STATUS.ok);
  if (status === STATUS.ok) return undefined;
  const text = String(headers['grpc-message'] ?? '');
  return new CallError(
    status,
    text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
  );
}

export class Channel {
  readonly #session: ClientHttp2Session;
  #broken = 'the connection was closed';

  constructor(endpoint: Endpoint, credentials?: Credentials) {
    this.#session = connect(`http://${PEER_NAME}`, {
      createConnection: () => openSocket(endpoint, credentials),
      settings: { initialWindowSize: WINDOW, enablePush: false },
      maxSessionMemory: 4096,
    });
    this.#session.on('connect', () => this.#session.destroyed || this.#session.setLocalWindowSize(WINDOW));
    this.#session.on('error', (caught) => {
      this.#broken = messageOf(caught);
    });
  }

  /** Rejects with a `CallError`. */
  call(path: string, request: Buffer): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      if (this.#session.destroyed || this.#session.closed) throw new CallError(STATUS.unavailable, this.#broken);
      let failure: CallError | undefined;
      let answered = false;
      // A unary call sends a message only if it succeeded, so there is no need to wait for the trailers.
      const stream = this.#open(path, request, (message) => {
        answered = true;
        resolve(message);
      });
      const noteFailure = (headers: IncomingHttpHeaders): void => {
        failure ??= failureIn(headers);
      };
      stream.on('response', noteFailure).on('trailers', noteFailure);
      stream.on('error', (caught) => {
        failure ??= new CallError(STATUS.unavailable, messageOf(caught));
      });
      stream.on('close', () => answered || reject(failure ?? new CallError(STATUS.unavailable, this.#broken)));
    });
  }

  /** Hears a stream for as long as it lasts. How it ends does not matter. */
  listen(path: string, request: Buffer, onMessage: (message: Buffer) => void): void {
    this.#open(path, request, onMessage).on('error', () => {});
  }

  close(): void {
    this.#session.destroy();
  }

  #open(path: string, request: Buffer, onMessage: (message: Buffer) => void): ClientHttp2Stream {
    const stream = this.#session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    const take = unframer(onMessage);
    stream.on('data', (chunk: Buffer) => {
      try {
        take(chunk);
      } catch (caught) {
        stream.destroy(caught as Error);
      }
    });
    stream.end(request);
    return stream;
  }
}
