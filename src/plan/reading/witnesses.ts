// Tells a true error or "not found" from one that throttling has caused.
//
// Early and widened reads may use up a quota that lasts a minute, so a repeat a second later can be refused too, and some providers
// report any refusal as a missing object. The way to tell is a witness: an object that this plan has found, read once more.
//
// A failure is believed after this series: the call fails, a witness is found, the call fails again, and three witnesses are
// found. No quota gives that pattern. One that starts afresh lets the second call through. One that refills bit by bit refuses
// at even distances, so if it refuses two calls of three, it cannot then take three in a row.
//
// Calls in doubt at the same time could share a quota unevenly, so a refused witness sends all of them back to the start of the
// series. All reads then pause, longer each time.
import { providerConfigId } from '../../addr/index.js';
import { pauseAfter } from '../../base/backoff.js';
import { fail } from '../../diag/index.js';
import { ProviderError, readObject, type Site } from '../../engine/index.js';
import type { ProviderObject } from '../../plugin/index.js';
import { type Attempt, attempt } from './attempt.js';

/** How often the witness is read after each failure of the series. */
const WITNESS_READS = [1, 3];
const PAUSES = { firstMs: 1000, longestMs: 15_000 };
/** Together they last 90 seconds. */
const MOST_PAUSES = 9;

interface Witness {
  readonly site: Site;
  readonly object: ProviderObject;
}

/** An error about an argument, or of a provider that has crashed, would be the same at any rate. */
export function mayBeThrottling(made: Attempt<unknown>): boolean {
  return !made.ok && made.caught instanceof ProviderError && !made.caught.blamesArgument;
}

export class Witnesses {
  /** The latest find of each provider configuration and type. */
  private readonly found = new Map<string, Witness>();
  private refusals = 0;
  private hasGivenUp = false;

  /** `pause` holds up all reads for so long. */
  constructor(private readonly pause: (ms: number) => Promise<void>) {}

  add(site: Site, object: ProviderObject): void {
    this.found.set(`${providerConfigId(site.plugin.addr)} ${site.addr.type}`, { site, object });
  }

  canJudge(site: Site): boolean {
    return this.witnessFor(site) !== undefined;
  }

  /** Makes `call` until it succeeds or its failure can be believed. `isMissing` tells a result that throttling can cause. */
  async insist<T>(
    site: Site,
    call: (site: Site) => Promise<T>,
    isMissing: (result: T) => boolean,
  ): Promise<Attempt<T>> {
    let [round, pauses] = [0, 0];
    for (;;) {
      const { refusals } = this;
      const made = await attempt(site, call);
      const isDoubtful = made.ok ? isMissing(made.result) : mayBeThrottling(made);
      const witness = isDoubtful && this.witnessFor(site);
      // If the provider has found nothing at all, it failed from the first read on, which no haste explains.
      if (!witness) return made;
      for (let read = 0; read < WITNESS_READS[round]! && this.refusals === refusals; read++) await this.hear(witness);
      if (this.refusals === refusals) {
        if (++round === WITNESS_READS.length) return made;
        continue;
      }
      round = 0;
      this.hasGivenUp ||= ++pauses > MOST_PAUSES;
      if (this.hasGivenUp) return made.ok ? failUndecided(site) : made;
      await this.pause(pauseAfter(pauses, PAUSES));
    }
  }

  /** Quotas may go by the type, and configurations of one provider may share a server. */
  private witnessFor({ plugin, addr }: Site): Witness | undefined {
    const provider = providerConfigId(plugin.addr);
    const all = [...this.found.values()].filter(({ site }) => site.plugin.addr.source === plugin.addr.source);
    const own = all.filter(({ site }) => providerConfigId(site.plugin.addr) === provider);
    return own.find(({ site }) => site.addr.type === addr.type) ?? own[0] ?? all[0];
  }

  private async hear(witness: Witness): Promise<void> {
    const made = await attempt(witness.site, (at) => readObject(at, witness.object));
    const isRefused = made.ok ? made.result.value.kind === 'null' : mayBeThrottling(made);
    if (isRefused) this.refusals++;
  }
}

function failUndecided({ address, plugin, block }: Site): never {
  const detail = `${plugin.addr.source} does not find ${address}. But it has also lost sight of objects that it found earlier in this plan, so its API may be throttling it. Wait, and plan again with a low -parallelism.`;
  return fail('Cannot tell whether the object exists', detail, block?.range);
}
