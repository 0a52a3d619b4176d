import type { Draft, Fields } from '../fields.js';
import type { Problem } from '../resource.js';
import type { Machine, Port } from './machine-config.js';

const MOUNT: Fields = {
  path: { type: 'string', use: 'required' },
  volume: { type: 'string', use: 'required' },
  encrypted: { type: 'bool', use: 'either', only: 'original' },
  size_gb: { type: 'number', use: 'either', only: 'original' },
};

const PORT: Fields = {
  handlers: { type: 'strings', use: 'optional' },
  port: { type: 'number', use: 'optional' },
  start_port: { type: 'number', use: 'optional', only: 'fork' },
  end_port: { type: 'number', use: 'optional', only: 'fork' },
  force_https: { type: 'bool', use: 'either', default: false, only: 'fork' },
};

const SERVICE: Fields = {
  protocol: { type: 'string', use: 'required' },
  internal_port: { type: 'number', use: 'required' },
  ports: { type: PORT, use: 'required' },
};

export const MACHINE_FIELDS: Fields = {
  app: { type: 'string', use: 'required' },
  region: { type: 'string', use: 'required' },
  image: { type: 'string', use: 'required' },
  name: { type: 'string', use: 'either' },
  id: { type: 'string', use: 'computed' },
  private_ip: { type: 'string', use: 'computed', original: 'privateip' },
  cpu_type: { type: 'string', use: 'either', original: 'cputype' },
  cpus: { type: 'number', use: 'either' },
  memory: { type: 'number', use: 'either', original: 'memorymb' },
  env: { type: 'map', use: 'either' },
  cmd: { type: 'strings', use: 'optional' },
  entrypoint: { type: 'strings', use: 'optional' },
  exec: { type: 'strings', use: 'optional' },
  auto_destroy: { type: 'bool', use: 'either', default: false, only: 'fork' },
  mounts: { type: MOUNT, use: 'optional' },
  services: { type: SERVICE, use: 'optional' },
};

function portProblem({ port, start_port, end_port }: Draft<Port>): string | undefined {
  const numbers = [port, start_port, end_port];
  if (numbers.some((number) => typeof number === 'number' && (number < 1 || number > 65_535))) {
    return 'A port is a number from 1 to 65535.';
  }
  if (numbers.includes(undefined)) return undefined;
  const single = port !== null && start_port === null && end_port === null;
  const range = port === null && start_port && end_port && start_port <= end_port;
  return single || range ? undefined : 'Each of ports needs either a port, or a start_port and an end_port above it.';
}

/** What Fly is sure to refuse is caught here, before an old machine is destroyed to make way for this one. */
export function validateMachine({ mounts, services }: Draft<Machine>): Problem[] {
  const problems: Problem[] = [];
  if (mounts && mounts.length > 1) problems.push({ at: 'mounts', detail: 'A machine can mount only one volume.' });
  const path = mounts?.[0]?.path;
  if (typeof path === 'string' && !/^\/./.test(path)) {
    problems.push({ at: 'mounts', detail: 'A path must start with "/", and cannot be the root itself.' });
  }
  for (const port of services?.flatMap((service) => service?.ports ?? []) ?? []) {
    const detail = port && portProblem(port);
    if (detail) problems.push({ at: 'services', detail });
  }
  return problems;
}
