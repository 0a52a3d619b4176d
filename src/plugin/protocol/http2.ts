// The client side of HTTP/2 (RFC 9113), for requests whose body is known at the start. A plan makes thousands of small
// calls, and with node:http2 the streams and header objects cost more than all the rest of it.
import type { Socket } from 'node:net';
import { messageOf } from '../../diag/index.js';
import { WireError } from './bytes.js';

const PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
const FRAME = { data: 0, headers: 1, reset: 3, settings: 4, ping: 6, goAway: 7, windowUpdate: 8, continuation: 9 };
const FLAG = { endStream: 1, ack: 1, endHeaders: 4, padded: 8, priority: 32 };
const SETTING = { headerTableSize: 1, enablePush: 2, maxStreams: 3, initialWindow: 4 };
/** The error code of a stream that is no longer needed. */
const CANCEL = 8;
const HEADER_SIZE = 9;
/** What every peer must accept. */
const MAX_PAYLOAD = 16_384;
const DEFAULT_WINDOW = 65_535;
/** Wide enough that no reply waits for permission to go on. It is topped up when half is used. */
const WINDOW = 2 ** 30;

/** The pieces of some four requests. Sent without waiting for more, they keep the other side busy meanwhile. */
const BATCH = 16;

/**
 * A gRPC server measures the line with a ping, and sends the next as soon as one is answered and data arrives. Answered at
 * once, that is a ping for every batch of calls. It measures in order to widen its windows, so no answer waits while one is shut.
 */
const PING_DELAY_MS = 50;

export interface Listener {
  data(chunk: Buffer): void;
  /** Is asked after each chunk. True calls off the rest of the reply. */
  hasEnough?(): boolean;
  /** `headers` is the stream's last header block, still encoded. Without it, `cause` says what cut the stream off. */
  end(headers: Buffer | undefined, cause?: string): void;
}

interface Stream {
  readonly id: number;
  readonly listener: Listener;
  unsent: Buffer;
  /** How far the stream's send window is from the initial one. */
  credit: number;
  received: number;
  headers?: Buffer;
  endsWithHeaders?: boolean;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function unpadded(payload: Buffer, flags: number): Buffer {
  return flags & FLAG.padded ? payload.subarray(1, payload.length - payload[0]!) : payload;
}

export class Http2Client {
  readonly #socket: Socket;
  readonly #streams = new Map<number, Stream>();
  /** Streams whose bodies wait for a window, and requests that wait for a stream. */
  readonly #blocked = new Set<Stream>();
  readonly #queued: (readonly [Buffer, Buffer, Listener])[] = [];
  #outgoing: Buffer[] = [PREFACE];
  #incoming: Buffer | undefined;
  readonly #pings: Buffer[] = [];
  #nextId = 1;
  #maxStreams = Number.POSITIVE_INFINITY;
  #initialWindow = DEFAULT_WINDOW;
  #window = DEFAULT_WINDOW;
  #received = 0;
  #closed: string | undefined;
  /** Why no new stream would be answered, although the open ones may still be. */
  #leaving: string | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.setNoDelay(true);
    socket.on('data', (chunk: Buffer) => this.#take(chunk));
    socket.on('error', (caught) => this.close(messageOf(caught)));
    socket.on('close', () => this.close());
    // With no header table, each block stands alone and needs decoding only if a call has failed.
    const settings = [
      [SETTING.headerTableSize, 0],
      [SETTING.enablePush, 0],
      [SETTING.initialWindow, WINDOW],
    ] as const;
    this.#send(
      FRAME.settings,
      0,
      0,
      Buffer.concat(settings.flatMap(([id, value]) => [Buffer.of(0, id), uint32(value)])),
    );
    this.#send(FRAME.windowUpdate, 0, 0, uint32(WINDOW - DEFAULT_WINDOW));
    this.#flush();
  }

  request(headers: Buffer, body: Buffer, listener: Listener): void {
    const refusal = this.#closed ?? this.#leaving;
    if (refusal) listener.end(undefined, refusal);
    else if (this.#streams.size >= this.#maxStreams) this.#queued.push([headers, body, listener]);
    else {
      const stream: Stream = { id: this.#nextId, listener, unsent: body, credit: 0, received: 0 };
      this.#nextId += 2;
      this.#streams.set(stream.id, stream);
      this.#send(FRAME.headers, FLAG.endHeaders, stream.id, headers);
      this.#sendBody(stream);
      if (this.#outgoing.length >= BATCH) this.#flush();
    }
  }

  close(cause = 'the connection was closed'): void {
    if (this.#closed) return;
    this.#closed = cause;
    this.#socket.destroy();
    for (const stream of this.#streams.values()) this.#end(stream, undefined, cause);
    for (const [, , listener] of this.#queued.splice(0)) listener.end(undefined, cause);
  }

  /** What one turn of the event loop sends goes out in few writes. */
  #send(type: number, flags: number, id: number, payload: Buffer): void {
    const header = Buffer.allocUnsafe(HEADER_SIZE);
    header.writeUInt32BE(payload.length * 256 + type);
    header[4] = flags;
    header.writeUInt32BE(id, 5);
    if (this.#outgoing.push(header, payload) === 2) setImmediate(this.#flush);
  }

  readonly #flush = (): void => {
    if (!this.#closed && this.#outgoing.length > 0) this.#socket.write(Buffer.concat(this.#outgoing));
    this.#outgoing = [];
  };

  #sendBody(stream: Stream): void {
    for (;;) {
      const { unsent } = stream;
      const size = Math.min(unsent.length, MAX_PAYLOAD, this.#window, this.#initialWindow + stream.credit);
      const last = size === unsent.length;
      if (size <= 0 && !last) {
        this.#blocked.add(stream);
        this.#answerPings();
        return;
      }
      this.#window -= size;
      stream.credit -= size;
      this.#send(FRAME.data, last ? FLAG.endStream : 0, stream.id, last ? unsent : unsent.subarray(0, size));
      if (last) return void this.#blocked.delete(stream);
      stream.unsent = unsent.subarray(size);
    }
  }

  #take(chunk: Buffer): void {
    const bytes = this.#incoming ? Buffer.concat([this.#incoming, chunk]) : chunk;
    let at = 0;
    try {
      while (at + HEADER_SIZE <= bytes.length) {
        const size = bytes.readUIntBE(at, 3);
        if (size > MAX_PAYLOAD) throw new WireError('the other side does not speak HTTP/2');
        const end = at + HEADER_SIZE + size;
        if (end > bytes.length) break;
        this.#onFrame(
          bytes[at + 3]!,
          bytes[at + 4]!,
          bytes.readUInt32BE(at + 5) & 0x7fffffff,
          bytes.subarray(at + HEADER_SIZE, end),
        );
        at = end;
      }
    } catch (caught) {
      this.close(messageOf(caught));
    }
    this.#incoming = at < bytes.length ? bytes.subarray(at) : undefined;
  }

  #onFrame(type: number, flags: number, id: number, payload: Buffer): void {
    const stream = this.#streams.get(id);
    if (type === FRAME.data) this.#onData(stream, flags, payload);
    else if (type === FRAME.headers || type === FRAME.continuation) this.#onHeaders(stream, type, flags, payload);
    else if (type === FRAME.windowUpdate) this.#onWindow(id, stream, payload.readUInt32BE() & 0x7fffffff);
    else if (type === FRAME.ping && !(flags & FLAG.ack)) this.#onPing(payload);
    else if (type === FRAME.settings && !(flags & FLAG.ack)) this.#onSettings(payload);
    else if (type === FRAME.reset && stream)
      this.#end(stream, undefined, `the call was reset with code ${payload.readUInt32BE()}`);
    else if (type === FRAME.goAway) {
      const last = payload.readUInt32BE() & 0x7fffffff;
      this.#leaving = 'the other side is shutting down';
      for (const [, , listener] of this.#queued.splice(0)) listener.end(undefined, this.#leaving);
      for (const each of this.#streams.values()) if (each.id > last) this.#end(each, undefined, this.#leaving);
    }
  }

  #onData(stream: Stream | undefined, flags: number, payload: Buffer): void {
    this.#received = this.#replenish(0, this.#received + payload.length);
    if (!stream) return;
    stream.received = this.#replenish(stream.id, stream.received + payload.length);
    stream.listener.data(unpadded(payload, flags));
    if (flags & FLAG.endStream) this.#end(stream, stream.headers);
    else if (stream.listener.hasEnough?.()) {
      this.#send(FRAME.reset, 0, stream.id, uint32(CANCEL));
      this.#end(stream, undefined, 'the call was cancelled');
    }
  }

  #replenish(id: number, used: number): number {
    if (used < WINDOW / 2) return used;
    this.#send(FRAME.windowUpdate, 0, id, uint32(used));
    return 0;
  }

  #onHeaders(stream: Stream | undefined, type: number, flags: number, payload: Buffer): void {
    if (!stream) return;
    if (type === FRAME.continuation) stream.headers = Buffer.concat([stream.headers!, payload]);
    else {
      stream.headers = flags & FLAG.priority ? unpadded(payload, flags).subarray(5) : unpadded(payload, flags);
      stream.endsWithHeaders = (flags & FLAG.endStream) !== 0;
    }
    if (flags & FLAG.endHeaders && stream.endsWithHeaders) this.#end(stream, stream.headers);
  }

  #onWindow(id: number, stream: Stream | undefined, increment: number): void {
    if (id === 0) this.#window += increment;
    else if (stream) stream.credit += increment;
    for (const blocked of this.#blocked) this.#sendBody(blocked);
  }

  #onPing(payload: Buffer): void {
    this.#pings.push(payload);
    if (this.#blocked.size > 0 || this.#leaving) this.#answerPings();
    else setTimeout(this.#answerPings, PING_DELAY_MS).unref();
  }

  readonly #answerPings = (): void => {
    for (const payload of this.#pings.splice(0)) this.#send(FRAME.ping, FLAG.ack, 0, payload);
  };

  #onSettings(payload: Buffer): void {
    for (let at = 0; at < payload.length; at += 6) {
      const [id, value] = [payload.readUInt16BE(at), payload.readUInt32BE(at + 2)];
      if (id === SETTING.maxStreams) this.#maxStreams = value;
      if (id === SETTING.initialWindow) this.#initialWindow = value;
    }
    this.#send(FRAME.settings, FLAG.ack, 0, Buffer.of());
    this.#onWindow(0, undefined, 0);
  }

  #end(stream: Stream, headers: Buffer | undefined, cause?: string): void {
    this.#streams.delete(stream.id);
    // A server may answer before it has read the whole request; the rest is then called off.
    if (this.#blocked.delete(stream) && headers) this.#send(FRAME.reset, 0, stream.id, uint32(0));
    stream.listener.end(headers, cause);
    const next = this.#queued.shift();
    if (next) this.request(...next);
  }
}
