// `-json` for the commands that print only sentences. As in OpenTofu, each becomes a `log` message of the event stream.
import { stripVTControlCharacters } from 'node:util';
import type { Command } from './command.js';

/** `type` is that of the messages. */
export function withJsonLog(command: Command, type = 'log'): Command {
  return {
    ...command,
    flags: { ...command.flags, json: { kind: 'boolean', help: 'Print one JSON object on each line.' } },
    streamsJson: true,
    async run(invocation) {
      const { flags, print, printJson } = invocation;
      if (!printJson) return command.run(invocation);
      const { message } = await import('../render/json/stream.js');
      return command.run({
        ...invocation,
        print(text) {
          if (!flags.boolean('json')) print(text);
          printJson(message(type, stripVTControlCharacters(text).trim()));
        },
      });
    },
  };
}
