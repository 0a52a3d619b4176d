import { renderExplanation, targetToExplain } from '../../render/explain/index.js';
import type { Command } from '../command.js';
import { MODE_FLAGS, planOptions, RUN_FLAGS, SCOPE_FLAGS } from '../planning.js';

export const explain: Command = {
  name: 'explain',
  summary: 'Say why an object changes, and why its steps come where they do',
  usage: 'ADDRESS [PLAN]',
  printsData: true,
  flags: { ...MODE_FLAGS, ...SCOPE_FLAGS, ...RUN_FLAGS },
  async run(invocation) {
    const {
      args: [address = '', path],
      project,
      print,
      style,
    } = invocation;
    // A mistyped address should not cost a whole plan.
    targetToExplain(address);
    const run = path === undefined ? await project.plan(planOptions(invocation)) : undefined;
    await run?.close();
    const { plan, config } = run ?? (await project.readPlan(path!));
    print(renderExplanation(plan, config, address, style));
    return 0;
  },
};
