import type { Path } from './value.js';

/** A value that does not suit its use. The message never quotes the value, which may be a secret. */
export class ValueError extends Error {
  /** Where the problem is, inside the value. The message does not repeat it. */
  readonly path: Path;

  constructor(message: string, path: Path = []) {
    super(message);
    this.name = 'ValueError';
    this.path = path;
  }
}

/** For a `catch` around work on a child: the same error, one step deeper. */
export function within(step: Path[number], caught: unknown): unknown {
  return caught instanceof ValueError ? new ValueError(caught.message, [step, ...caught.path]) : caught;
}
