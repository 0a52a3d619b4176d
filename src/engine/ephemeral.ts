import { getOrCreate } from '../base/collections.js';
import { type Limit, limitTo } from '../base/limit.js';
import { checkInstance, type ResourceInstance } from '../eval/index.js';
import type { EphemeralReply } from '../plugin/index.js';
import { impliedType } from '../schema/index.js';
import { EPHEMERAL, unknownValue, type Value, waitsOf, withMarks } from '../value/index.js';
import { announced } from './activity.js';
import { evaluateBlock, validateBlock } from './diff.js';
import type { Engine } from './engine.js';
import type { PlanEvent } from './events.js';
import { markSensitive, sensitiveIn } from './objects.js';
import type { Plugins } from './plugins.js';
import { accept, type Site } from './site.js';

/** The longest delay that a timer can hold. */
const MAX_DELAY_MS = 2 ** 31 - 1;

interface Lease {
  readonly site: Site;
  private?: Uint8Array;
  timer?: NodeJS.Timeout;
  renewing?: Promise<void>;
}

type Shelter = <T>(site: Site, call: (site: Site) => Promise<T>) => Promise<T>;

/** The ephemeral resources of one phase: each is opened when first used, kept alive, and closed at the end. */
export class Ephemerals {
  private readonly values = new Map<string, Promise<Value>>();
  private readonly leases: Lease[] = [];

  /** Each is opened in a `slot`, through `shelter`, which may repeat the call. */
  constructor(
    private readonly engine: Engine<PlanEvent>,
    private readonly plugins: Plugins,
    private readonly slot: Limit = limitTo(engine.parallelism),
    private readonly shelter: Shelter = (site, call) => call(site),
  ) {}

  async value(instance: ResourceInstance): Promise<Value> {
    const site = await this.plugins.site(instance);
    await checkInstance(instance);
    const config = await evaluateBlock(instance, site);
    if (!config.known)
      return withMarks({ ...unknownValue(impliedType(site.schema.block)), waits: waitsOf(config) }, EPHEMERAL);
    const value = await getOrCreate(this.values, instance.address, () => this.slot(() => this.open(site, config)));
    await checkInstance(instance, value);
    return value;
  }

  private async open(site: Site, config: Value): Promise<Value> {
    const { addr, plugin, schema } = site;
    await validateBlock(site, config);
    const reply = await announced(this.engine, { activity: 'open', addr }, () =>
      this.shelter(site, async (at) => accept(await plugin.provider.openEphemeral(addr.type, config), at, config)),
    );
    const lease = { site };
    this.leases.push(lease);
    this.keep(lease, reply);
    return withMarks(markSensitive(schema.block, reply.value, sensitiveIn(config)), EPHEMERAL);
  }

  private keep(lease: Lease, reply: EphemeralReply): void {
    const { site } = lease;
    lease.private = reply.private ?? lease.private;
    if (!reply.renewAt) return;
    const renew = async (): Promise<void> =>
      this.keep(lease, accept(await site.plugin.provider.renewEphemeral(site.addr.type, lease.private), site));
    const delay = Math.min(reply.renewAt.getTime() - Date.now(), MAX_DELAY_MS);
    lease.timer = setTimeout(() => {
      lease.renewing = announced(this.engine, { activity: 'renew', addr: site.addr }, renew).catch((caught) =>
        site.log.demote(caught),
      );
    }, delay);
  }

  /** Last opened first, since a later one may rest on an earlier. A failure only warns: the work is done. */
  async close(): Promise<void> {
    for (const lease of this.leases.splice(0).reverse()) {
      const { site } = lease;
      await lease.renewing;
      clearTimeout(lease.timer);
      const close = async (): Promise<unknown> =>
        accept(await site.plugin.provider.closeEphemeral(site.addr.type, lease.private), site);
      await announced(this.engine, { activity: 'close', addr: site.addr }, close).catch((caught) =>
        site.log.demote(caught),
      );
    }
  }
}
