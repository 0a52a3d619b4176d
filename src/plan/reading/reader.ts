// Refreshes objects early and many at once, without the plan showing it.
//
// Such a first try is silent. What it found is taken over, with its warnings and events, when the plan comes to the object.
// Only a find is trusted: an error or "not found" may come from the haste, so the read is then made again in the usual way.
// After many such reads, even that repeat is believed only once `witnesses.ts` has seen that the API answers.
import { providerConfigId } from '../../addr/index.js';
import { getOrCreate } from '../../base/collections.js';
import type { Limit } from '../../base/limit.js';
import {
  announced,
  checkAborted,
  type EarlyReadEvent,
  type Engine,
  nameOf,
  type PlanEvent,
  type ReadObject,
  readObject,
  type Site,
} from '../../engine/index.js';
import type { ProviderObject } from '../../plugin/index.js';
import { type Attempt, adopt, attempt } from './attempt.js';
import type { RateFinder } from './rate.js';
import { type Job, ReadSlots } from './slots.js';
import { mayBeThrottling, Witnesses } from './witnesses.js';

/** A stored object to refresh. */
export interface Subject {
  /** Its `objectId`. */
  readonly id: string;
  readonly site: Site;
  readonly deposed?: string;
  /** Gives the stored object in the form of its provider's current schema. */
  upgrade(site: Site): Promise<ProviderObject>;
}

interface FirstRead {
  readonly made: Attempt<ReadObject>;
  /** It found the object, or no haste can have made it fail. */
  readonly stands: boolean;
  readonly elapsedMs: number;
  /** Tells the rate finder that the repeat has found the object. */
  refute(): void;
}

interface FirstTry extends Job {
  /** Resolves when the read has been sent. It is absent if the upgrade failed. */
  readonly begun: Promise<{ readonly upgrade: Attempt<ProviderObject>; readonly read?: Promise<FirstRead> }>;
}

function isGone({ value }: ReadObject): boolean {
  return value.kind === 'null';
}

export class Reader {
  private readonly slots: ReadSlots;
  private readonly witnesses = new Witnesses(async (ms) => {
    await this.slots.pause(ms);
    checkAborted(this.engine.signal);
  });
  private readonly tries = new Map<string, FirstTry>();
  /** The early reads that a display shows as running. */
  private readonly shown = new Set<Subject>();
  private earlyReads = 0;
  private isClosed = false;

  constructor(
    private readonly engine: Engine<PlanEvent>,
    private readonly slot: Limit,
  ) {
    this.slots = new ReadSlots(engine, slot);
  }

  /** The API has had more requests, or sooner, than the peers would have sent it. One batch they might have sent too. */
  private get hasHurried(): boolean {
    return this.slots.hasWidened || this.earlyReads > this.engine.parallelism;
  }

  /** Reads an object when a slot is free, if `isWanted` still holds then. */
  ahead(subject: Subject, isWanted: () => boolean): void {
    if (!this.tries.has(subject.id)) this.slots.add(this.firstTry(subject, isWanted));
  }

  /** For the read's usual place. The caller must not hold a slot. */
  async refresh(subject: Subject): Promise<{ previous: ProviderObject; current: ReadObject }> {
    const { site, deposed } = subject;
    // An early read goes by the provider instance that the state names, and the block may have picked another.
    if (this.tries.get(subject.id)?.provider !== providerConfigId(site.plugin.addr)) this.tries.delete(subject.id);
    const first = this.firstTry(subject, () => false);
    first.isDue = true;
    this.slots.add(first);
    const { upgrade, read } = await first.begun;
    this.tries.delete(subject.id);
    const previous = read ? adopt(site, upgrade) : await this.slot(() => this.repeat(site, subject.upgrade));
    let elapsedMs: number | undefined;
    const finish = async (): Promise<ReadObject> => {
      const outcome = await read;
      if (outcome?.stands) {
        elapsedMs = outcome.elapsedMs;
        return adopt(site, outcome.made);
      }
      const current = await this.slot(() => this.repeat(site, (at) => readObject(at, previous), isGone));
      if (!isGone(current)) outcome?.refute();
      return current;
    };
    const about = { activity: 'refresh', addr: site.addr, deposed, name: nameOf(previous.value) } as const;
    const current = await announced(
      this.engine,
      about,
      finish,
      ({ value }) => nameOf(value),
      () => elapsedMs,
    );
    return { previous, current };
  }

  /** Runs `call` with no widened read beside it. */
  narrowly<T>(call: () => Promise<T>): Promise<T> {
    return this.slots.narrowly(call);
  }

  /** The same, once the API has recovered from them: for a call whose "not found" is believed. */
  afterRest<T>(call: () => Promise<T>): Promise<T> {
    this.slots.rest();
    return this.slots.narrowly(() => {
      checkAborted(this.engine.signal);
      return call();
    });
  }

  /**
   * For any other call that may reach the API, from within a slot: it is repeated if the haste may have made it fail.
   * `isEmpty` tells an answer that may hide a failure. That is checked only if there is a witness to check it against.
   */
  async shielded<T>(site: Site, call: (site: Site) => Promise<T>, isEmpty?: (result: T) => boolean): Promise<T> {
    const made = await attempt(site, call);
    if (!this.hasHurried) return adopt(site, made);
    const isDoubtful = made.ok ? isEmpty?.(made.result) && this.witnesses.canJudge(site) : mayBeThrottling(made);
    return isDoubtful ? this.repeat(site, call, isEmpty) : adopt(site, made);
  }

  /** As `shielded` and `narrowly` together. */
  sheltered<T>(site: Site, call: (site: Site) => Promise<T>, isEmpty?: (result: T) => boolean): Promise<T> {
    return this.shielded(site, (at) => this.narrowly(() => call(at)), isEmpty);
  }

  /** No more early reads start, and nothing waits for those that run. */
  close(): void {
    this.isClosed = true;
    for (const subject of this.shown) this.show(subject, 'dropped');
  }

  /** From within a slot. */
  private repeat<T>(site: Site, call: (site: Site) => Promise<T>, isMissing = (_result: T) => false): Promise<T> {
    return this.afterRest(async () =>
      this.hasHurried ? adopt(site, await this.witnesses.insist(site, call, isMissing)) : call(site),
    );
  }

  private show(subject: Subject, status: EarlyReadEvent['status']): void {
    if (status === 'started') this.shown.add(subject);
    else if (!this.shown.delete(subject)) return;
    this.engine.emit({ type: 'early-read', status, object: { addr: subject.site.addr, deposed: subject.deposed } });
  }

  private firstTry(subject: Subject, isWanted: () => boolean): FirstTry {
    const { signal } = this.engine;
    return getOrCreate(this.tries, subject.id, () => {
      let begin: (begun: Awaited<FirstTry['begun']>) => void;
      const job: FirstTry = {
        provider: providerConfigId(subject.site.plugin.addr),
        isDue: false,
        isStarted: false,
        begun: new Promise((resolve) => {
          begin = resolve;
        }),
        mayRunEarly: () => !this.isClosed && !signal?.aborted && isWanted(),
        run: async (rate) => {
          const upgrade = await attempt(subject.site, (site) => {
            checkAborted(signal);
            return subject.upgrade(site);
          });
          const goesOn = upgrade.ok && !signal?.aborted && !this.isClosed;
          const read = goesOn ? this.firstRead(subject, upgrade.result, job, rate) : undefined;
          begin({ upgrade, read });
          await read;
        },
      };
      return job;
    });
  }

  private async firstRead(subject: Subject, previous: ProviderObject, job: Job, rate: RateFinder): Promise<FirstRead> {
    const isEarly = !job.isDue;
    if (isEarly) {
      this.earlyReads++;
      this.show(subject, 'started');
    }
    const read = rate.start(subject.site.addr.type, performance.now());
    const made = await attempt(subject.site, (site) => readObject(site, previous));
    const now = performance.now();
    const isFound = made.ok && !isGone(made.result);
    if (isFound) {
      rate.end(read, now);
      this.witnesses.add(subject.site, previous);
    } else {
      rate.fail(read);
      if (!this.isClosed) this.slots.rest();
    }
    // Once it is due, the usual events take over.
    if (job.isDue) this.shown.delete(subject);
    else this.show(subject, isFound ? 'found' : 'dropped');
    const { hasWidened } = this.slots;
    return {
      made,
      stands: isFound || !(isEarly || this.hasHurried),
      elapsedMs: now - read.startedAt,
      refute: () => hasWidened && rate.ruleOut(read),
    };
  }
}
