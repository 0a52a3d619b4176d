import type { Clock } from './clock.js';

/** Fly's request allowance, which is counted for each action on each machine, or else on each app. */
export interface RateLimit {
  /** Counts the request and returns 0, or returns the milliseconds until it would be allowed. */
  take(method: string, path: string): number;
}

const ORDINARY = { intervalMs: 1000, burst: 3 };
const MACHINE_READ = { intervalMs: 200, burst: 10 };
const APP_DELETE = { intervalMs: 600, burst: 100 };

function allowanceOf(method: string, path: string): { key: string; intervalMs: number; burst: number } {
  const [app, kind, id, action = ''] = path.split('/').slice(3);
  if (method === 'DELETE' && !kind) return { key: 'delete app', ...APP_DELETE };
  if (kind !== 'machines' || !id)
    return { key: `${method} ${app} ${kind} ${id ? 'one' : 'all'} ${action}`, ...ORDINARY };
  return { key: `${method} ${id} ${action}`, ...(method === 'GET' && !action ? MACHINE_READ : ORDINARY) };
}

export function rateLimit(clock: Clock): RateLimit {
  // For each allowance, the time at which it will be whole again.
  const refilledAt = new Map<string, number>();
  return {
    take(method, path) {
      const { key, intervalMs, burst } = allowanceOf(method, path);
      const now = clock.now();
      const next = Math.max(refilledAt.get(key) ?? 0, now) + intervalMs;
      const wait = Math.max(0, next - now - burst * intervalMs);
      if (wait === 0) refilledAt.set(key, next);
      return wait;
    },
  };
}
