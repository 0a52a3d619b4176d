import { appPath, type Client, unlessMissing } from '../client/index.js';
import { inApp, type Resource } from '../resource.js';
import type { IpAssignment } from '../wire.js';

export interface Ip {
  app: string;
  type: string;
  region: string | null;
  id: string | null;
  address: string;
}

const GLOBAL = 'global';
const TYPES = ['v4', 'v6', 'private_v6', 'shared_v4'];

/** Fly's REST API does not report an address's type. */
function typeOf({ ip, shared }: IpAssignment): string {
  if (!ip.includes(':')) return shared ? 'shared_v4' : 'v4';
  return ip.startsWith('fdaa:') ? 'private_v6' : 'v6';
}

export async function listIps(client: Client, app: string): Promise<IpAssignment[]> {
  return (await client.find<{ ips?: IpAssignment[] | null }>(appPath(app, 'ip_assignments')))?.ips ?? [];
}

export function allocateIp(client: Client, app: string, type: string, region: string): Promise<IpAssignment> {
  return client.alone(`ip ${app} ${type}`, async () => {
    const ofType = async (): Promise<IpAssignment[]> =>
      (await listIps(client, app)).filter((ip) => typeOf(ip) === type);
    const earlier = await ofType();
    // An app has at most one shared address.
    if (type === 'shared_v4' && earlier[0]) return earlier[0];
    return client.once({ method: 'POST', path: appPath(app, 'ip_assignments'), body: { type, region } }, async () =>
      (await ofType()).find(({ ip }) => !earlier.some((other) => other.ip === ip)),
    );
  });
}

export async function releaseIp(client: Client, app: string, address: string): Promise<void> {
  await unlessMissing(client.call({ method: 'DELETE', path: appPath(app, 'ip_assignments', address) }));
}

export async function findIp(client: Client, current: Ip): Promise<Ip | undefined> {
  const found = (await listIps(client, current.app)).find(({ ip }) => ip === current.address.toLowerCase());
  if (!found) return undefined;
  // An address never changes its type or region, and a different spelling must not get it replaced.
  return {
    ...current,
    id: current.id ?? found.ip,
    type: current.type ?? typeOf(found),
    region: current.region ?? (found.region || GLOBAL),
  };
}

export const ip: Resource<Ip> = {
  fields: {
    app: { type: 'string', use: 'required' },
    type: { type: 'string', use: 'required' },
    region: { type: 'string', use: 'either', default: GLOBAL },
    id: { type: 'string', use: 'computed' },
    address: { type: 'string', use: 'computed' },
  },
  fixed: ['app', 'type', 'region'],
  importId: ['app', 'address'],

  validate: ({ type }) =>
    type === undefined || TYPES.includes(type)
      ? []
      : [{ at: 'type', detail: `It must be one of ${TYPES.join(', ')}.` }],

  async create({ client }, planned) {
    const { app, type } = planned;
    const region = planned.region === GLOBAL ? '' : (planned.region ?? '');
    const { ip: address } = await inApp(client, app, () => allocateIp(client, app, type, region));
    return { ...planned, id: address, address };
  },

  read: ({ client }, current) => findIp(client, current),

  delete: ({ client }, { app, address }) => releaseIp(client, app, address),
};
