import { setTimeout } from 'node:timers/promises';

/** The provider and the simulator take their time from here, so that a test can pass a minute's lag in an instant. */
export interface Clock {
  /** In milliseconds since 1970. */
  now(): number;
  /** Rejects if `signal` is aborted. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const REAL_CLOCK: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
};
