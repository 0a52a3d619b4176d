import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { fail } from '../../diag/index.js';
import type { Command, Flag } from '../command.js';
import {
  BACKEND_FLAGS,
  LOCK_FLAGS,
  lockOptions,
  REMOTE_VERSION_FLAG,
  STATE_FLAG,
  STATE_FLAGS,
  stateOptions,
} from '../shared-flags.js';

const DRY_RUN: Flag = { kind: 'boolean', help: 'Show what would change, and change nothing.' };
const EDIT_FLAGS = {
  ...LOCK_FLAGS,
  ...STATE_FLAG,
  backup: STATE_FLAGS.backup!,
  ...BACKEND_FLAGS,
  ...REMOTE_VERSION_FLAG,
};

export const stateList: Command = {
  name: 'state list',
  summary: 'List the instances in the state',
  usage: '[ADDRESS...]',
  flags: {
    ...STATE_FLAG,
    id: { kind: 'string', value: 'ID', help: 'List only the instances with this id.' },
    ...BACKEND_FLAGS,
  },
  printsData: true,
  async run({ project, flags, args, print }) {
    const addresses = await project.listState({
      addresses: args,
      id: flags.string('id'),
      state: flags.string('state'),
    });
    for (const address of addresses) print(address);
    return 0;
  },
};

export const stateMv: Command = {
  name: 'state mv',
  summary: 'Give an instance, a resource or a module another address',
  usage: 'SOURCE DESTINATION',
  flags: {
    'dry-run': DRY_RUN,
    ...EDIT_FLAGS,
    'state-out': { kind: 'string', value: 'PATH', help: 'Move into this other state file.' },
    'backup-out': { kind: 'string', value: 'PATH', help: 'Keep the old content of -state-out in this file.' },
  },
  async run(invocation) {
    const { project, flags, args, print } = invocation;
    const dryRun = flags.boolean('dry-run');
    const options = {
      ...lockOptions(invocation),
      ...stateOptions(flags),
      backupOut: flags.string('backup-out'),
      dryRun,
    };
    const moves = await project.moveState(args[0]!, args[1]!, options);
    for (const { from, to } of moves)
      print(`${dryRun ? 'Would move' : 'Move'} ${JSON.stringify(from)} to ${JSON.stringify(to)}`);
    if (!dryRun) print(`Successfully moved ${moves.length} object(s).`);
    return 0;
  },
};

export const stateRm: Command = {
  name: 'state rm',
  summary: 'Forget instances, without destroying their objects',
  usage: 'ADDRESS...',
  flags: { 'dry-run': DRY_RUN, ...EDIT_FLAGS },
  async run(invocation) {
    const { project, flags, args, print } = invocation;
    const dryRun = flags.boolean('dry-run');
    const removed = await project.removeState(args, { ...lockOptions(invocation), ...stateOptions(flags), dryRun });
    for (const address of removed) print(`${dryRun ? 'Would remove' : 'Removed'} ${address}`);
    if (!dryRun) print(`Successfully removed ${removed.length} resource instance(s).`);
    else if (removed.length === 0) print('Would have removed nothing.');
    return 0;
  },
};

export const statePull: Command = {
  name: 'state pull',
  summary: 'Print the state',
  flags: BACKEND_FLAGS,
  printsData: true,
  async run({ project, write }) {
    write((await project.pullState()) ?? '');
    return 0;
  },
};

export const statePush: Command = {
  name: 'state push',
  summary: 'Replace the state with a file, or with standard input for "-"',
  usage: 'PATH',
  flags: {
    force: { kind: 'boolean', help: 'Write even over a newer, unrelated or damaged state.' },
    ...LOCK_FLAGS,
    ...BACKEND_FLAGS,
    ...REMOTE_VERSION_FLAG,
  },
  async run(invocation) {
    const { project, flags, args, signal } = invocation;
    const source =
      args[0] === '-' ? { bytes: await buffer(addAbortSignal(signal, process.stdin)) } : { path: args[0]! };
    await project.pushState(source, { ...lockOptions(invocation), force: flags.boolean('force') });
    return 0;
  },
};

export const stateReplaceProvider: Command = {
  name: 'state replace-provider',
  summary: 'Hand the resources of one provider to another',
  usage: 'FROM_PROVIDER TO_PROVIDER',
  flags: { 'auto-approve': { kind: 'boolean', help: 'Do not ask for approval.' }, ...EDIT_FLAGS },
  async run(invocation) {
    const { project, flags, args, ask, print } = invocation;
    const { resources, replaced } = await project.replaceProvider(args[0]!, args[1]!, {
      ...lockOptions(invocation),
      ...stateOptions(flags),
      async confirm({ from, to, resources }) {
        print(`  ~ Updating provider:\n    - ${from}\n    + ${to}\n\nChanging ${resources.length} resources:\n`);
        print(resources.map((address) => `  ${address}\n`).join(''));
        if (flags.boolean('auto-approve')) return true;
        const answer = await ask("Do you want to make these changes?\nOnly 'yes' will be accepted to continue.");
        if (answer === undefined)
          fail('No answer to the request for approval', 'Pass -auto-approve to go ahead without asking.');
        return answer === 'yes';
      },
    });
    if (replaced) print(`Successfully replaced provider for ${resources.length} resources.`);
    else print(resources.length === 0 ? 'No matching resources found.' : 'Cancelled replacing providers.');
    return 0;
  },
};
