import type { Diagnostic } from '../diag/index.js';
import type { CliConfig } from './cli-config/load.js';

export type Env = Readonly<Record<string, string | undefined>>;

/** A project's folders, both absolute, and its environment. */
export interface InstallContext {
  readonly dir: string;
  readonly dataDir: string;
  readonly env: Env;
  /** Where the user started, which `TF_CLI_CONFIG_FILE` is relative to. The default is `dir`. */
  readonly cwd?: string;
}

export type InstallEvent =
  | { readonly type: 'warning'; readonly diagnostic: Diagnostic }
  // A line for the user from `init` and the like.
  | { readonly type: 'notice'; readonly message: string }
  | {
      readonly type: 'download';
      readonly what: string;
      readonly bytes: number;
      readonly total?: number;
      readonly done: boolean;
    };

/** One run of a command that may fetch something. */
export interface Session extends InstallContext {
  readonly config: CliConfig;
  readonly signal?: AbortSignal;
  readonly emit: (event: InstallEvent) => void;
}

export function notify(session: Pick<Session, 'emit'>, message: string): void {
  session.emit({ type: 'notice', message });
}
