import { fail } from '../../../diag/index.js';
import { appPath } from '../client/index.js';
import type { Field, Fields } from '../fields.js';
import type { DataSource } from '../resource.js';
import type * as wire from '../wire.js';
import { type Cert, cert, findCert } from './cert.js';
import { findIp, type Ip, ip, listIps } from './ip.js';
import { volume, volumeOf } from './volume.js';
import { findVolume, isLive } from './volume-api.js';

const COMPUTED: Field = { type: 'string', use: 'computed' };

/** A resource's fields, of which `keys` are given and the rest are read. */
function lookedUpBy(fields: Fields, ...keys: string[]): Fields {
  return Object.fromEntries(
    Object.entries(fields).map(([key, field]) => [
      key,
      { ...field, use: keys.includes(key) ? 'required' : 'computed' },
    ]),
  );
}

function missing(what: string, app: unknown): never {
  fail('Not found on Fly.io', `There is no ${what} in an app named "${app}".`);
}

export const appData: DataSource = {
  fields: {
    name: { type: 'string', use: 'required' },
    id: COMPUTED,
    appurl: COMPUTED,
    hostname: COMPUTED,
    status: COMPUTED,
    currentrelease: COMPUTED,
    deployed: { type: 'bool', use: 'computed' },
    healthchecks: { type: 'strings', use: 'computed' },
    ipaddresses: { type: 'strings', use: 'computed' },
    sharedipaddress: { ...COMPUTED, only: 'fork' },
  },
  async read(client, config) {
    const name = String(config.name);
    const found = await client.find<wire.App>(appPath(name));
    if (!found) fail('Not found on Fly.io', `There is no app named "${name}".`);
    const ips = await listIps(client, name);
    const machines = await client.get<wire.Machine[]>(appPath(name, 'machines'));
    return {
      name,
      id: name,
      appurl: `https://${name}.fly.dev`,
      hostname: `${name}.fly.dev`,
      status: found.status,
      currentrelease: '',
      deployed: ['deployed', 'suspended'].includes(found.status),
      healthchecks: machines.flatMap(({ checks }) => checks ?? []).map((check) => `${check.name}: ${check.status}`),
      ipaddresses: ips.filter(({ shared }) => !shared).map((assignment) => assignment.ip),
      sharedipaddress: ips.find(({ shared }) => shared)?.ip ?? '',
    };
  },
};

export const volumeData: DataSource = {
  fields: lookedUpBy(volume.fields, 'app', 'id'),
  async read(client, { app, id }) {
    const found = await findVolume(client, String(app), String(id));
    return isLive(found) ? { ...volumeOf(String(app), found) } : missing(`volume ${id}`, app);
  },
};

/** fly-apps/fly looks an address up by `address`, and its fork by `id`. */
export function ipData(key: 'address' | 'id'): DataSource {
  return {
    fields: lookedUpBy(ip.fields, 'app', key),
    async read(client, config) {
      const address = String(config[key]);
      if (address.startsWith('ip_')) {
        fail(
          'Cannot look up an address by this id',
          `Fly's REST API has no ids like "${address}". Give the address itself.`,
        );
      }
      return { ...((await findIp(client, { ...config, address } as Ip)) ?? missing(`address ${address}`, config.app)) };
    },
  };
}

export const certData: DataSource = {
  fields: lookedUpBy(cert.fields, 'app', 'hostname'),
  async read(client, config) {
    const found = await findCert(client, config as unknown as Cert);
    return { ...(found ?? missing(`certificate for ${config.hostname}`, config.app)) };
  },
};
