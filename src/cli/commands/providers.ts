import type { ModuleProviders } from '../../index.js';
import { cleanLine } from '../../render/index.js';
import type { Command, Flag } from '../command.js';
import { VARIABLE_FLAGS, variableOptions } from '../shared-flags.js';

const PLATFORM_FLAG: Record<string, Flag> = {
  platform: {
    kind: 'list',
    value: 'OS_ARCH',
    help: 'Such as darwin_arm64; by default, this machine. May be repeated.',
  },
};

function treeLines({ providers, modules }: ModuleProviders): string[] {
  const branches = [
    ...providers.map(({ source, constraint }) => [`provider[${source}] ${constraint}`.trimEnd()]),
    ...[...modules].map(([name, module]) => [`module.${name}`, ...treeLines(module)]),
  ];
  return branches.flatMap((lines, i) => {
    const [first, rest] = i === branches.length - 1 ? ['└── ', '    '] : ['├── ', '│   '];
    return lines.map((line, j) => (j === 0 ? first : rest) + line);
  });
}

export const providers: Command = {
  name: 'providers',
  summary: 'Show which providers each module and the state need',
  flags: VARIABLE_FLAGS,
  printsData: true,
  async run(invocation) {
    const { root, stored } = await invocation.project.providers(variableOptions(invocation));
    const lines = ['', 'Providers required by configuration:', '.', ...treeLines(root), ''];
    if (stored.length > 0) {
      lines.push('Providers required by state:', '', ...stored.flatMap((source) => [`    provider[${source}]`, '']));
    }
    invocation.print(lines.map(cleanLine).join('\n'));
    return undefined;
  },
};

export const providersLock: Command = {
  name: 'providers lock',
  summary: 'Add the checksums of other platforms to the lock file',
  usage: '[PROVIDER...]',
  flags: {
    ...PLATFORM_FLAG,
    'fs-mirror': { kind: 'string', value: 'PATH', help: 'Read this mirror folder, not the registries.' },
    'net-mirror': { kind: 'string', value: 'URL', help: 'Read this network mirror, not the registries.' },
    ...VARIABLE_FLAGS,
  },
  async run(invocation) {
    const { project, flags, args, signal, print } = invocation;
    const { changed } = await project.lockProviders({
      ...variableOptions(invocation),
      providers: args,
      platforms: flags.list('platform'),
      fsMirror: flags.string('fs-mirror'),
      netMirror: flags.string('net-mirror'),
      signal,
    });
    print(changed ? '\nSuccess! ordo has updated the lock file.' : '\nSuccess! The lock file needs no change.');
    return undefined;
  },
};

export const providersMirror: Command = {
  name: 'providers mirror',
  summary: 'Save the providers in a folder that can serve as a mirror',
  usage: 'FOLDER',
  flags: {
    ...PLATFORM_FLAG,
    'lock-file': { kind: 'boolean', help: 'With -lock-file=false, take the newest versions, whatever is locked.' },
    ...VARIABLE_FLAGS,
  },
  async run(invocation) {
    const { project, flags, args, signal } = invocation;
    await project.mirrorProviders({
      ...variableOptions(invocation),
      dir: args[0]!,
      platforms: flags.list('platform'),
      lockFile: flags.boolean('lock-file', true),
      signal,
    });
    return undefined;
  },
};
