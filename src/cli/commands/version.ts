import { OPENTOFU_VERSION, TERRAFORM_VERSION, VERSION } from '../../version.js';
import type { Command } from '../command.js';

const GO_NAMES: Record<string, string> = { win32: 'windows', x64: 'amd64', ia32: '386' };

export const version: Command = {
  name: 'version',
  summary: 'Show the version of ordo, and of the language that it speaks',
  flags: { json: { kind: 'boolean', help: 'Print as JSON.' } },
  async run({ flags, print }) {
    const platform = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join('_');
    if (flags.boolean('json')) {
      const facts = { terraform_version: TERRAFORM_VERSION, ordo_version: VERSION, platform };
      print(JSON.stringify({ ...facts, provider_selections: {}, terraform_outdated: false }, null, 2));
    } else {
      print(`ordo v${VERSION}\non ${platform}`);
      print(`compatible with Terraform v${TERRAFORM_VERSION} and OpenTofu v${OPENTOFU_VERSION}`);
    }
    return 0;
  },
};
