import { OPENTOFU_REGISTRY } from '../../addr/index.js';
import { compareVersions, parseConstraint, parseVersion, satisfies } from '../../config/index.js';
import type { Session } from '../context.js';
import { shared } from '../parallel.js';
import { Problem } from '../problem.js';
import { redirectedRegistry, registryClient } from '../remote/discovery.js';
import { jsonOf, listAt, member, onlyStrings } from '../remote/json.js';
import { joinSubdirs, type PackageAddress, type RegistryAddress } from './address.js';
import { referredPackage } from './fetch.js';

export interface ModuleRelease {
  readonly version?: string;
  readonly address: PackageAddress;
}

/** Finds the newest version of a module that fits a constraint, and its package. */
export function moduleRegistry(
  session: Session,
): (address: RegistryAddress, constraint?: string) => Promise<ModuleRelease> {
  const client = registryClient(session, 'modules.v1');
  const releases = new Map<string, Promise<ModuleRelease>>();

  async function newest(host: string, name: string, text: string): Promise<string> {
    const constraint = parseConstraint(text);
    if (!constraint) throw new Problem(`"${text}" is no version constraint, such as "~> 1.2"`);
    const answer = await client(host, `${name}/versions`);
    if (!answer) throw new Problem(`the registry ${host} has no such module. A local path starts with "./" or "../"`);
    const listed = listAt(jsonOf(answer), 'modules', '0', 'versions').map((entry) => member(entry, 'version'));
    const versions = onlyStrings(listed).filter(parseVersion).sort(compareVersions);
    const version = versions.findLast((each) => satisfies(each, constraint, 'module'));
    if (version) return version;
    const wish = text ? `matches "${text}"` : 'is a final release';
    throw new Problem(`no version in the registry ${host} ${wish}. The newest is ${versions.at(-1) ?? 'yet to come'}`);
  }

  async function resolve(host: string, name: string, constraint: string): Promise<ModuleRelease> {
    const version = await newest(host, name, constraint);
    const answer = await client(host, `${name}/${version}/download`);
    const location = answer?.headers['x-terraform-get'] ?? (answer?.body.length && member(jsonOf(answer), 'location'));
    if (!answer || typeof location !== 'string')
      throw new Problem(`the registry ${host} has no package of version ${version}`);
    return { version, address: referredPackage(location, answer.url) };
  }

  return async ({ host = redirectedRegistry(session) ?? OPENTOFU_REGISTRY, name, subdir }, constraint = '') => {
    const { version, address } = await shared(releases, `${host}/${name} ${constraint}`, () =>
      resolve(host, name, constraint),
    );
    return { version, address: { ...address, subdir: joinSubdirs(address.subdir, subdir) } };
  };
}
