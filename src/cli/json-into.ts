// `-json-into`: what `-json` would print goes to a file, beside the usual output.
import { openSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fail, messageOf } from '../diag/index.js';
import type { Command, Flags, Invocation } from './command.js';
import { jsonView } from './json-view.js';
import type { Output } from './output.js';
import type { Request } from './request.js';
import type { View } from './view.js';

/** Only its owner may read a new file, since JSON may hold sensitive values. A write that fails must not end an apply. */
export function fileOutput({ dir = '.' }: Request, path: string): Output {
  let descriptor: number;
  try {
    descriptor = openSync(resolve(dir, path), 'w', 0o600);
  } catch (caught) {
    return fail('Cannot write the file of -json-into', messageOf(caught));
  }
  let failure: Error | undefined;
  return {
    out(text) {
      try {
        writeFileSync(descriptor, text);
      } catch (caught) {
        failure ??= caught as Error;
      }
    },
    err() {},
    footer() {},
    drain: async () => failure,
  };
}

export function alsoAsJson(text: View, file: Output): View {
  const views = [text, jsonView(file)];
  return {
    event(event) {
      for (const view of views) view.event(event);
    },
    report(diagnostics) {
      for (const view of views) view.report(diagnostics);
    },
  };
}

/** The flags that choose a format, of which a command takes one. */
const FORMATS = ['json', 'raw', 'html', 'markdown'];

/** For a command that prints one document. */
export async function runAgainAsJson(command: Command, invocation: Invocation, file: Output): Promise<void> {
  const given = invocation.flags;
  const flags: Flags = {
    ...given,
    boolean: (name, fallback) => (FORMATS.includes(name) ? name === 'json' : given.boolean(name, fallback)),
  };
  await command.run({ ...invocation, flags, print: (text) => file.out(`${text}\n`), write: file.out, report() {} });
}
