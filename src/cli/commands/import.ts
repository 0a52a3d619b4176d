import type { Command } from '../command.js';
import { RUN_FLAGS, runOptions } from '../planning.js';
import { REMOTE_VERSION_FLAG } from '../shared-flags.js';

export const importObject: Command = {
  name: 'import',
  summary: 'Put an existing object into the state, under an address of the configuration',
  usage: 'ADDRESS ID',
  flags: { ...RUN_FLAGS, ...REMOTE_VERSION_FLAG },
  async run(invocation) {
    const { args, project, print, style } = invocation;
    await project.importObject(args[0]!, args[1]!, runOptions(invocation));
    print(
      `\n${style.bold(style.green('Import successful!'))}\n\nRun "ordo plan" to compare the object with its configuration.`,
    );
    return 0;
  },
};
