import { setMaxListeners } from 'node:events';
import { pauseAfter } from '../../../base/backoff.js';
import { fail } from '../../../diag/index.js';
import type { Clock } from '../clock.js';
import { type RateLimit, rateLimit } from '../rate.js';
import type { Connection } from './connection.js';
import { ApiError, answered, exchange, type Request } from './http.js';

/** How long to wait for something that is expected to clear: five times the longest binding lag reported. */
const PATIENCE_MS = 300_000;
const FAULT_ATTEMPTS = 6;
const WHILE_PENDING = { firstMs: 100, longestMs: 1000 };
const WHILE_THROTTLED = { firstMs: 250, longestMs: 8000, jitter: true };
const AFTER_FAULTS = { firstMs: 250, jitter: true };
/** A shorter wait is not worth a line. */
const QUIET_MS = 250;
const PROGRESS_EVERY_MS = 10_000;

/** What all operations of one provider configuration share. */
export interface FlySession {
  readonly connection: Connection;
  readonly clock: Clock;
  readonly stopped: AbortSignal;
  /** The provider serves another engine than ordo. */
  readonly isPlugin: boolean;
  readonly limit: RateLimit;
  readonly queues: Map<string, Promise<unknown>>;
  /** The reads that are waiting for their turn under the rate limit. */
  readonly unsent: Map<string, Promise<unknown>>;
  /** The ids of the volumes that it has been told to delete, and of the machines that it has begun to change. */
  readonly touched: Set<string>;
  /** The ids of the volumes that it has made, which the state may not have yet. */
  readonly made: Set<string>;
  /** The ids of the machines that it may have stopped, and has failed to start again. */
  readonly stranded: Set<string>;
}

export function openSession(connection: Connection, clock: Clock, stopped: AbortSignal, isPlugin: boolean): FlySession {
  setMaxListeners(0, stopped);
  return {
    connection,
    clock,
    stopped,
    isPlugin,
    limit: rateLimit(clock),
    queues: new Map(),
    unsent: new Map(),
    touched: new Set(),
    made: new Set(),
    stranded: new Set(),
  };
}

/** An attempt's way of saying "not yet". */
export class Pending {
  /** `what` completes "waiting for". */
  constructor(readonly what: string) {}
}

/** A failure that says nothing about the request, which may or may not have taken effect. */
function isFault(caught: unknown): caught is ApiError {
  if (!(caught instanceof ApiError) || caught.failure.code === 'insufficient_capacity') return false;
  const { status } = caught.failure;
  return status === 0 || status === 408 || status >= 500;
}

/** The Machines API, for one operation on one object. */
export class Client {
  constructor(
    private readonly session: FlySession,
    readonly progress: (message: string) => void = () => {},
  ) {}

  get isPlugin(): boolean {
    return this.session.isPlugin;
  }

  get made(): Set<string> {
    return this.session.made;
  }

  get stranded(): Set<string> {
    return this.session.stranded;
  }

  get touched(): Set<string> {
    return this.session.touched;
  }

  now(): number {
    return this.session.clock.now();
  }

  /** Sends a request that is safe to repeat, and repeats it through faults. */
  call<T>(request: Request): Promise<T> {
    return this.throughFaults(() => this.send<T>(request));
  }

  get<T>(path: string, query?: Request['query']): Promise<T> {
    return this.call({ method: 'GET', path, query });
  }

  /** Undefined if the object, or its app, does not exist. */
  find<T>(path: string, query?: Request['query']): Promise<T | undefined> {
    return unlessMissing(this.get<T>(path, query));
  }

  /** Sends a request that must take effect only once. After a fault, `findResult` looks for what it may have done. */
  once<T>(request: Request, findResult: () => Promise<T | undefined>): Promise<T> {
    let inDoubt = false;
    return this.throughFaults(async () => {
      const earlier = inDoubt ? await findResult() : undefined;
      if (earlier) return earlier;
      try {
        return await this.send<T>(request);
      } catch (caught) {
        // A refusal of the repeated request may be the first one's late success.
        inDoubt ||= isFault(caught);
        const result = inDoubt ? await findResult() : undefined;
        if (result) return result;
        if (caught instanceof ApiError) caught.inDoubt = inDoubt;
        throw caught;
      }
    });
  }

  /** Repeats `attempt` until it is no longer pending, saying now and then what it waits for. */
  async until<T>(
    attempt: () => Promise<T | Pending>,
    { patienceMs = PATIENCE_MS, everyMs = WHILE_PENDING.longestMs, advice = 'Run again to go on.' } = {},
  ): Promise<T> {
    const { clock } = this.session;
    const start = clock.now();
    let reportAt = start + QUIET_MS;
    for (let count = 1; ; count++) {
      const result = await attempt();
      if (!(result instanceof Pending)) return result;
      if (clock.now() - start >= patienceMs) {
        fail('Timed out waiting for Fly.io', `Waited ${patienceMs / 60_000} minutes for ${result.what}. ${advice}`);
      }
      if (clock.now() >= reportAt) {
        this.progress(`waiting for ${result.what}`);
        reportAt = clock.now() + PROGRESS_EVERY_MS;
      }
      await this.pause(pauseAfter(count, { ...WHILE_PENDING, longestMs: everyMs }));
    }
  }

  /** Runs `action` after all earlier ones with this key, so that what appears in a list meanwhile is its own work. */
  alone<T>(key: string, action: () => Promise<T>): Promise<T> {
    const { queues } = this.session;
    const result = (queues.get(key) ?? Promise.resolve()).then(action, action);
    queues.set(key, result);
    return result;
  }

  /** Sends a request within the rate limit. A 429 had no effect, so any request can be repeated after one. */
  async send<T>(request: Request): Promise<T> {
    const { clock } = this.session;
    const deadline = clock.now() + PATIENCE_MS;
    for (let count = 1; ; count++) {
      try {
        return (await (request.method === 'GET' ? this.read(request) : this.change(request))) as T;
      } catch (caught) {
        if (!answered(caught, 429)) throw caught;
        const wait = caught.failure.retryAfterMs ?? pauseAfter(count, WHILE_THROTTLED);
        if (clock.now() + wait > deadline) throw caught;
        if (wait >= 1000) this.progress("waiting for Fly.io's rate limit");
        await this.pause(wait);
      }
    }
  }

  /** Equal reads that wait for their turn together share one request, which is still sent after each was asked for. */
  private read(request: Request): Promise<unknown> {
    const { connection, stopped, unsent } = this.session;
    const key = JSON.stringify([request.path, request.query]);
    const reply =
      unsent.get(key) ??
      this.turn(request)
        .finally(() => unsent.delete(key))
        .then(() => exchange(connection, request, stopped));
    unsent.set(key, reply);
    return reply;
  }

  /** A change that is under way is heard out even after a stop, or its object could be lost. */
  private async change(request: Request): Promise<unknown> {
    await this.turn(request);
    return exchange(this.session.connection, request);
  }

  private async turn({ method, path }: Request): Promise<void> {
    for (;;) {
      const wait = this.session.limit.take(method, path);
      if (wait === 0) return;
      await this.pause(wait);
    }
  }

  private async throughFaults<T>(attempt: () => Promise<T>): Promise<T> {
    for (let count = 1; ; count++) {
      try {
        return await attempt();
      } catch (caught) {
        if (!isFault(caught) || count === FAULT_ATTEMPTS) throw caught;
        if (!this.session.stopped.aborted) this.progress(`trying again after: ${caught.failure.reason}`);
        await this.pause(pauseAfter(count, AFTER_FAULTS));
      }
    }
  }

  private async pause(ms: number): Promise<void> {
    const { clock, stopped } = this.session;
    await clock
      .sleep(ms, stopped)
      .catch(() => fail('Interrupted', 'Stopped while waiting for Fly.io. Run again to go on.'));
  }
}

export async function unlessMissing<T>(reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (caught) {
    if (answered(caught, 404)) return undefined;
    throw caught;
  }
}
