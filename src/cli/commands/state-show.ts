import { formatInstance, parseInstance } from '../../addr/index.js';
import { fail } from '../../diag/index.js';
import { renderObject } from '../../render/index.js';
import type { Command } from '../command.js';
import { BACKEND_FLAGS, STATE_FLAG } from '../shared-flags.js';

export const stateShow: Command = {
  name: 'state show',
  summary: 'Show the attributes of one instance in the state',
  usage: 'ADDRESS',
  flags: { ...STATE_FLAG, ...BACKEND_FLAGS },
  printsData: true,
  async run({ project, flags, args, style, print }) {
    const advice = 'Name one instance, as "ordo state list" prints it, quoted so that the shell keeps it whole.';
    const address = formatInstance(parseInstance(args[0]!) ?? fail('Invalid address', advice));
    const { objects } = await project.inspectState({ path: flags.string('state'), address });
    const found = objects.filter(({ addr }) => formatInstance(addr) === address);
    const object = found.find(({ deposed }) => !deposed) ?? found[0];
    if (!object) fail('No instance found for the given address!', advice);
    print(renderObject(object, style));
    return 0;
  },
};
