// Decides when each refresh runs: in one of the plan's usual slots, which all calls share, or in an extra one.
//
// A provider configuration has as many extra slots as its rate finder has added to the first width. Configurations may share
// a server, so whatever must not be throttled waits for the extra reads of all of them.
import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCreate } from '../../base/collections.js';
import type { Limit } from '../../base/limit.js';
import type { Engine } from '../../engine/index.js';
import { RateFinder, WIDTHS } from './rate.js';

/** An API that counts requests by the second still refuses some for so long after a burst. */
const REST_MS = 1000;

export interface Job {
  /** The provider configuration. */
  readonly provider: string;
  /** The plan has come to the read's usual place. */
  isDue: boolean;
  isStarted: boolean;
  /** Asked when its turn comes. If not, the job waits until it is due. */
  mayRunEarly(): boolean;
  /** Never rejects. */
  run(rate: RateFinder): Promise<void>;
}

class Queue {
  private readonly jobs: (Job | undefined)[] = [];
  private next = 0;

  push(job: Job): void {
    this.jobs.push(job);
  }

  /** Drops the jobs before it, which cannot run. */
  first(): Job | undefined {
    for (; this.next < this.jobs.length; this.jobs[this.next++] = undefined) {
      const job = this.jobs[this.next]!;
      if (!job.isStarted && (job.isDue || job.mayRunEarly())) return job;
    }
    return undefined;
  }
}

/** The reads of one provider configuration. */
class Lane {
  readonly rate = new RateFinder();
  readonly due = new Queue();
  readonly early = new Queue();
  running = 0;
  extra = 0;
}

export class ReadSlots {
  private readonly lanes = new Map<string, Lane>();
  /** The usual slots that reads have, and have asked for. */
  private usual = 0;
  private readonly extra = new Set<Promise<void>>();
  private lastExtraAt?: number;
  /** Set once the API has refused a usual read. From then on, nothing widens. */
  private pausedUntil?: number;
  /** While there are any, no extra read starts. */
  private holds = 0;
  /** While it lasts, no read starts. */
  private resting?: Promise<void>;
  private planned?: NodeJS.Immediate;

  constructor(
    private readonly engine: Pick<Engine<never>, 'parallelism' | 'widens' | 'signal'>,
    private readonly slot: Limit,
  ) {}

  /** From then on, any call may have been throttled because of the extra reads. */
  get hasWidened(): boolean {
    return this.lastExtraAt !== undefined;
  }

  /** A job that was added early is added again once it is due. */
  add(job: Job): void {
    const lane = getOrCreate(this.lanes, job.provider, () => new Lane());
    lane[job.isDue ? 'due' : 'early'].push(job);
    if (job.isDue) this.fill();
    // Most jobs are due a moment later, and then their one read is the usual one.
    else
      this.planned ??= setImmediate(() => {
        this.planned = undefined;
        this.fill();
      });
  }

  /** Lets the API recover from the extra reads. */
  rest(): void {
    if (this.resting || (this.extra.size === 0 && this.restLeft() <= 0)) return;
    this.resting = Promise.all(this.extra)
      .then(() => sleep(Math.max(0, this.restLeft()), undefined, { signal: this.engine.signal }))
      .catch(() => {})
      .then(() => {
        this.resting = undefined;
        this.fill();
      });
  }

  /** Holds up all reads for about so long. */
  async pause(ms: number): Promise<void> {
    this.pausedUntil = Math.max(this.pausedUntil ?? 0, performance.now() + ms);
    // A rest that is under way may be shorter.
    if (this.resting) await this.resting;
    this.rest();
    await this.resting;
  }

  /** Runs `call` with no extra read beside it, and after any rest. */
  async narrowly<T>(call: () => Promise<T>): Promise<T> {
    this.holds++;
    try {
      if (this.extra.size > 0) await Promise.all(this.extra);
      if (this.resting) await this.resting;
      return await call();
    } finally {
      this.holds--;
      this.fill();
    }
  }

  private restLeft(): number {
    return Math.max((this.lastExtraAt ?? -Infinity) + REST_MS, this.pausedUntil ?? 0) - performance.now();
  }

  private hasRoom({ running, rate }: Lane): boolean {
    return !this.resting && (!this.engine.widens || running < rate.width);
  }

  /** For a usual slot: a job that is due before any that is early, and of those, one of the provider with the fewest reads. */
  private pick(): Job | undefined {
    const lanes = [...this.lanes.values()].filter((lane) => this.hasRoom(lane)).sort((a, b) => a.running - b.running);
    const due = lanes.find((lane) => lane.due.first());
    if (due) return due.due.first();
    return lanes.find((lane) => lane.early.first() && (lane.rate.hasFound || this.mayKnock()))?.early.first();
  }

  /**
   * A provider that has found nothing yet may be waiting for a server to which a `depends_on` opens the way, as by a tunnel.
   * So early reads of such providers leave one slot free.
   */
  private mayKnock(): boolean {
    let knocking = 0;
    for (const { rate, running } of this.lanes.values()) if (!rate.hasFound) knocking += running;
    return knocking < this.engine.parallelism - 1;
  }

  private async run(job: Job): Promise<void> {
    const lane = this.lanes.get(job.provider)!;
    job.isStarted = true;
    lane.running++;
    await job.run(lane.rate);
    lane.running--;
  }

  private fill(): void {
    while (this.usual < this.engine.parallelism && this.pick()) {
      this.usual++;
      // The job is picked only when the slot is there: by then the plan may have failed.
      void this.slot(async () => {
        const job = this.pick();
        if (job) await this.run(job);
      }).then(() => {
        this.usual--;
        this.fill();
      });
    }
    const mayWiden = this.engine.widens && this.holds === 0 && this.pausedUntil === undefined;
    if (mayWiden) for (const lane of this.lanes.values()) this.widen(lane);
  }

  private widen(lane: Lane): void {
    while (this.hasRoom(lane) && lane.extra < lane.rate.width - WIDTHS[0]!) {
      const job = lane.due.first() ?? lane.early.first();
      if (!job) return;
      lane.extra++;
      this.lastExtraAt = performance.now();
      const done: Promise<void> = this.run(job).then(() => {
        lane.extra--;
        this.extra.delete(done);
        this.lastExtraAt = performance.now();
        this.fill();
      });
      this.extra.add(done);
    }
  }
}
