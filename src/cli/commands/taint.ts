import type { Command } from '../command.js';
import {
  BACKEND_FLAGS,
  LOCK_FLAGS,
  lockOptions,
  REMOTE_VERSION_FLAG,
  STATE_FLAGS,
  stateOptions,
} from '../shared-flags.js';

function tainting(name: 'taint' | 'untaint', summary: string, outcome: string): Command {
  return {
    name,
    summary,
    usage: 'ADDRESS',
    flags: {
      'allow-missing': { kind: 'boolean', help: 'Succeed even if the state has no such instance.' },
      ...LOCK_FLAGS,
      ...STATE_FLAGS,
      ...BACKEND_FLAGS,
      ...REMOTE_VERSION_FLAG,
    },
    async run(invocation) {
      const { project, flags, args, print } = invocation;
      const options = {
        ...lockOptions(invocation),
        ...stateOptions(flags),
        allowMissing: flags.boolean('allow-missing'),
      };
      const address = await project[name](args[0]!, options);
      if (address) print(`Resource instance ${address} has been ${outcome}.`);
      return 0;
    },
  };
}

export const taint = tainting('taint', 'Mark an object as broken, so that it is replaced', 'marked as tainted');
export const untaint = tainting('untaint', 'Take the mark of being broken off an object', 'successfully untainted');
