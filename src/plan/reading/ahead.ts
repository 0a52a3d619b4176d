// Which objects are read before the plan comes to them.
//
// Every stored object that the plan selects is refreshed in the end, whether its block still declares it or not. So the state
// alone says what to read, and only the provider has to be waited for: no argument, `count`, `for_each` or `depends_on`.
import {
  BUILTIN_PROVIDER,
  formatConfigResource,
  type InstanceAddr,
  type ProviderAddr,
  providerConfigId,
} from '../../addr/index.js';
import { addTo } from '../../base/collections.js';
import { configAt, resolveProvider } from '../../config/index.js';
import { blockOf, type Site } from '../../engine/index.js';
import { NO_SYMBOLS } from '../../eval/index.js';
import { bodyVariables } from '../../hcl/index.js';
import type { StoredInstance } from '../../state/index.js';
import { pacedSubject } from '../load.js';
import type { Pass } from '../pass.js';
import { isRetained } from '../protection.js';

type Stored = readonly [address: string, instance: StoredInstance];

/** An object that may be forgotten is not read, nor one that an earlier stage has settled. */
function willBeRead(pass: Pass, [address, { addr, provider, current }]: Stored): boolean {
  if (!current || addr.mode !== 'managed' || provider.source === BUILTIN_PROVIDER) return false;
  if (pass.loads.has(address) || pass.request.earlier?.changes.has(address)) return false;
  return pass.selection.includes(addr) && !pass.deferrals.covers(addr) && !isRetained(pass, addr, current, false);
}

/**
 * The site that the plan will come to, as far as it can be told without evaluating the block. An instance of a provider
 * with `for_each` is taken from the state. Undefined if the module's `provider_meta` has to wait for something, or if the
 * provider lacks a setting: it gets no early read then, and the plan may never need to configure it.
 */
async function likelySite({ root, plugins }: Pass, { addr, provider }: StoredInstance): Promise<Site | undefined> {
  const block = blockOf(root.config, addr);
  const siteWith = async (chosen: ProviderAddr): Promise<Site | undefined> =>
    (await plugins.hasKnownSettings(root, chosen)) ? plugins.storedSite(root, addr, chosen) : undefined;
  if (!block) return siteWith(provider);
  const config = configAt(root.config, addr.module)!;
  const named = resolveProvider(config, block.provider, block.range);
  const metaBody = config.module.providerMeta.get(block.provider.name);
  if (metaBody && bodyVariables(metaBody).length > 0) return undefined;
  const site = await siteWith(named.pick ? provider : named.addr);
  if (!site) return undefined;
  const metaSchema = site.plugin.schema.meta;
  return { ...site, block, meta: metaBody && metaSchema && (await root.decode(metaBody, metaSchema, NO_SYMBOLS)) };
}

/** For objects of one block and one provider configuration. */
async function offer(pass: Pass, group: readonly Stored[]): Promise<void> {
  // Whatever fails here fails again in its usual place, and is reported there.
  const site = await likelySite(pass, group[0]![1]).catch(() => undefined);
  if (!site) return;
  const isWanted = (addr: InstanceAddr): boolean =>
    !pass.root.evaluation.work.hasFailed && !pass.deferrals.covers(addr);
  for (const [address, { addr, current }] of group) {
    if (pass.loads.has(address)) continue;
    const subject = pacedSubject(pass, { ...site, addr, address }, current!);
    if (subject) pass.reader!.ahead(subject, () => isWanted(addr));
  }
}

export function readAhead(pass: Pass): void {
  // A destroy reads everything at once in any case.
  if (!pass.reader || pass.request.mode === 'destroy') return;
  const groups = new Map<string, Stored[]>();
  for (const stored of pass.moves.state.instances) {
    const { addr, provider } = stored[1];
    if (willBeRead(pass, stored)) addTo(groups, `${formatConfigResource(addr)} ${providerConfigId(provider)}`, stored);
  }
  // A provider's block may open an ephemeral resource, so the pass must not end before it has been evaluated.
  for (const group of groups.values()) pass.root.evaluation.work.start(() => offer(pass, group));
}
