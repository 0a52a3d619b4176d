import { once } from 'node:events';
import { SIMULATED_CLOUDS, simulate as startSimulator } from '../../api/simulate.js';
import type { Command } from '../command.js';

export const simulate: Command = {
  name: 'simulate',
  summary: `Run a stand-in for a cloud's API (${SIMULATED_CLOUDS.join(', ')}), to rehearse a change`,
  usage: 'CLOUD',
  flags: {
    lag: {
      kind: 'string',
      value: 'DURATION',
      help: 'How long a volume stays bound to a destroyed machine. Default 60s.',
    },
    boot: { kind: 'string', value: 'DURATION', help: 'How long a machine takes to start. Default 500ms.' },
  },
  printsData: true,
  async run({ args, flags, signal, print }) {
    const simulator = await startSimulator(args[0]!, { lagMs: flags.duration('lag'), bootMs: flags.duration('boot') });
    for (const [name, value] of Object.entries(simulator.env)) print(`export ${name}=${value}`);
    print('# Run these in another shell, in a copy of your folder with no real state or backend. Ctrl-C ends it.');
    if (!signal.aborted) await once(signal, 'abort');
    await simulator.close();
    return 0;
  },
};
