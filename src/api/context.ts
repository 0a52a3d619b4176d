import { resolve } from 'node:path';
import type { Event } from './events.js';

export interface ProjectOptions {
  /** The root module's folder. The default is the current folder. */
  readonly dir?: string;
  /** The environment for ordo and for its providers. The default is that of the process. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly onEvent?: (event: Event) => void;
}

/** All that the engine knows of the process that it runs in. Paths are absolute. */
export interface Context {
  readonly dir: string;
  /** Where the user started, before `-chdir`. */
  readonly cwd: string;
  readonly dataDir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly pid: number;
  readonly emit: (event: Event) => void;
}

export function contextOf({ dir = '.', env = process.env, onEvent = () => {} }: ProjectOptions): Context {
  const dataDir = resolve(dir, env.TF_DATA_DIR || '.terraform');
  return { dir: resolve(dir), cwd: resolve(), dataDir, env, pid: process.pid, emit: onEvent };
}
