import { fail } from '../../diag/index.js';
import { schemasJson, stringifyJson } from '../../render/json/index.js';
import type { Command } from '../command.js';
import { VARIABLE_FLAGS, variableOptions } from '../shared-flags.js';

export const providersSchema: Command = {
  name: 'providers schema',
  summary: 'Print the schemas of the providers in use',
  flags: { json: { kind: 'boolean', help: "Required. Print in Terraform's JSON format." }, ...VARIABLE_FLAGS },
  async run(invocation) {
    if (!invocation.flags.boolean('json')) fail('The -json flag is required', 'Schemas are printed only as JSON.');
    invocation.print(stringifyJson(schemasJson(await invocation.project.providerSchemas(variableOptions(invocation)))));
    return 0;
  },
};
