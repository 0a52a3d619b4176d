import type { ApplyEvent } from '../apply/events.js';
import type { Diagnostic } from '../diag/index.js';

export type Event =
  | ApplyEvent
  | { readonly type: 'warning'; readonly diagnostic: Diagnostic }
  // A line for the user from `init` and the like.
  | { readonly type: 'notice'; readonly message: string }
  | {
      readonly type: 'download';
      readonly what: string;
      readonly bytes: number;
      readonly total?: number;
      readonly done: boolean;
    }
  // A line for `TF_LOG`.
  | { readonly type: 'log'; readonly message: string };
