import { DiagnosticError, error, fail } from '../../../diag/index.js';
import { answered, appPath, type Client, Pending, unlessMissing } from '../client/index.js';
import type { Resource } from '../resource.js';
import type * as wire from '../wire.js';
import { allocateIp, listIps, releaseIp } from './ip.js';

export interface App {
  name: string;
  org: string | null;
  id: string | null;
  org_id: string | null;
  app_url: string | null;
  assign_shared_ip_address: boolean | null;
  shared_ip_address: string | null;
}

/** Fly's alias for the account's own organization, which a reply may call by another slug. */
const PERSONAL = 'personal';

async function sharedIpOf(client: Client, app: string): Promise<string> {
  return (await listIps(client, app)).find((ip) => ip.shared)?.ip ?? '';
}

async function register(client: Client, name: string, org: string): Promise<void> {
  const path = appPath(name);
  const taken = (): never =>
    fail(
      'Fly.io app name is taken',
      `An app named "${name}" exists. Names are global: choose another, or import yours.`,
    );
  const ours = (): Promise<wire.App | undefined> =>
    client.find<wire.App>(path).catch((caught) => {
      if (answered(caught, 403)) taken();
      if (!answered(caught, 401)) throw caught;
      return undefined;
    });
  // Only an app that was not there before can be the result of a request whose reply was lost.
  if (await ours()) taken();
  try {
    await client.once({ method: 'POST', path: '/v1/apps', body: { name, app_name: name, org_slug: org } }, ours);
  } catch (caught) {
    // A new app can be unreadable for a while, so "taken" may still be the echo of our own lost request.
    if (answered(caught, 422) && caught.inDoubt && /taken/.test(caught.failure.reason)) return;
    if (!answered(caught, 404)) throw caught;
    const advice = `Is "${org}" the organization's slug? \`fly orgs list\` shows each slug beside its name.`;
    throw new DiagnosticError([error('No such Fly.io organization', `${caught.diagnostics[0]?.detail}\n${advice}`)]);
  }
}

function untilReadable(client: Client, name: string): Promise<unknown> {
  return client.until(() =>
    client.get(appPath(name)).catch((caught) => {
      if (answered(caught, 401, 404)) return new Pending(`the new app ${name} to become readable`);
      if (answered(caught, 403)) fail('Fly.io app name is taken', `Someone else has an app named "${name}".`);
      throw caught;
    }),
  );
}

export const app: Resource<App> = {
  fields: {
    name: { type: 'string', use: 'required' },
    org: { type: 'string', use: 'either' },
    id: { type: 'string', use: 'computed' },
    org_id: { type: 'string', use: 'computed', original: 'orgid' },
    app_url: { type: 'string', use: 'computed', original: 'appurl' },
    assign_shared_ip_address: { type: 'bool', use: 'either', default: false, only: 'fork' },
    shared_ip_address: { type: 'string', use: 'computed', only: 'fork' },
  },
  fixed: ['name', 'org'],
  importId: ['name'],

  plan(change, { memo, warn }) {
    const { prior, planned, replace } = change;
    if (replace.includes('org') && planned.org !== undefined && planned.org === memo.formerOrg) {
      fail(
        'App was moved to another organization',
        `The app "${prior.name}" is now in "${prior.org}". Putting it back would delete all that it holds. Set org = "${prior.org}", or move it back with \`fly apps move\`.`,
      );
    }
    if (replace.length > 0) {
      warn(
        'All that the app holds will be lost',
        `Fly cannot change an app's ${replace.join(' or ')}, so "${prior.name}" is replaced. That deletes its machines, addresses, volumes and snapshots.`,
      );
    }
    if (planned.assign_shared_ip_address === prior.assign_shared_ip_address) return change;
    return { ...change, planned: { ...planned, shared_ip_address: undefined } };
  },

  async create({ client, keep }, planned) {
    const { name } = planned;
    const org = planned.org ?? PERSONAL;
    await register(client, name, org);
    const created = {
      ...planned,
      org,
      id: name,
      org_id: null,
      app_url: `https://${name}.fly.dev`,
      shared_ip_address: '',
    };
    keep(created);
    await untilReadable(client, name);
    if (!planned.assign_shared_ip_address) return created;
    return { ...created, shared_ip_address: (await allocateIp(client, name, 'shared_v4', '')).ip };
  },

  async read({ client, memo }, current) {
    const { name } = current;
    const found = await client.find<wire.App>(appPath(name));
    if (!found) return undefined;
    const org = current.org === PERSONAL ? PERSONAL : found.organization.slug;
    if (current.org && current.org !== org) memo.formerOrg = current.org;
    // A shared address that this resource did not ask for belongs to a fly_ip, or to flyctl.
    const shared = current.assign_shared_ip_address ? await sharedIpOf(client, name) : undefined;
    return {
      ...current,
      org,
      id: current.id ?? name,
      app_url: current.app_url ?? `https://${name}.fly.dev`,
      assign_shared_ip_address: Boolean(shared),
      shared_ip_address: shared ?? current.shared_ip_address ?? '',
    };
  },

  async update({ client }, prior, planned) {
    const wanted = Boolean(planned.assign_shared_ip_address);
    if (wanted === Boolean(prior.assign_shared_ip_address))
      return { ...planned, shared_ip_address: prior.shared_ip_address };
    if (wanted) return { ...planned, shared_ip_address: (await allocateIp(client, prior.name, 'shared_v4', '')).ip };
    const shared = await sharedIpOf(client, prior.name);
    if (shared) await releaseIp(client, prior.name, shared);
    return { ...planned, shared_ip_address: '' };
  },

  async delete({ client }, { name }) {
    const path = appPath(name);
    await unlessMissing(client.call({ method: 'DELETE', path, query: { force: 'true' } }));
    // The name is taken until the deletion has ended.
    await client.until(async () => (await client.find(path)) && new Pending(`the app ${name} to be deleted`));
  },
};
