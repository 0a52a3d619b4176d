import { fail } from '../../diag/index.js';
import type { Command } from '../command.js';
import { BACKEND_FLAGS } from '../shared-flags.js';

const QUESTION =
  'Do you really want to force-unlock?\n' +
  "If the run that holds the lock is still going, two runs can then overwrite each other's state.\n" +
  "Only 'yes' will be accepted to confirm.";

export const forceUnlock: Command = {
  name: 'force-unlock',
  summary: 'Remove the lock that a dead run left on the state',
  usage: 'LOCK_ID',
  flags: { force: { kind: 'boolean', help: 'Do not ask for confirmation.' }, ...BACKEND_FLAGS },
  async run({ project, flags, args, ask, print }) {
    if (!flags.boolean('force') && (await ask(QUESTION)) !== 'yes') {
      fail('force-unlock cancelled', 'Answer "yes", or pass -force.');
    }
    await project.forceUnlock(args[0]!);
    print('The state has been successfully unlocked!');
    return 0;
  },
};
