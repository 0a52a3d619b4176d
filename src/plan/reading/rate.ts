// Finds how many reads at once an API takes without slowing down. It has no clock and no timer: each call is told the time.
//
// The width is tried in rounds. A round is the next `width` reads that start. A read is late once it has taken half as long
// again as the first reads of its resource type did. One that is still running counts too, since a provider that is told to
// slow down sleeps and tries again, and all that shows of it is a read that does not come back.
//
// - A round with few late reads widens: by half at first, which costs little if ten was about the limit, and then to the double.
// - A round with more goes back to the width before. A read that fails or finds nothing goes back to the start.
// - Either may be chance, so the width is tried again, but each time after twice as many good rounds.
// - Proof of throttling rules a width out for good: a failed read that works when it is repeated, or a read of a slow round
//   that took as long as a provider's sleep.

export const WIDTHS: readonly number[] = [10, 15, 30, 60, 120, 160];

/** The share of a round that may be late. */
const TOLERATED = 1 / 6;
/** How many reads of a type give its usual time. */
const SAMPLES = 10;
const NOISE_MS = 20;
const SLEEP_MS = 700;

interface Round {
  /** An index into `WIDTHS`. */
  readonly level: number;
  readonly running: Set<Read>;
  started: number;
  onTime: number;
  late: number;
  wasSlow?: boolean;
}

export interface Read {
  readonly type: string;
  readonly startedAt: number;
  readonly round: Round;
}

function roundAt(level: number): Round {
  return { level, running: new Set(), started: 0, onTime: 0, late: 0 };
}

export class RateFinder {
  private round = roundAt(0);
  private highest = WIDTHS.length - 1;
  /** The good rounds to go before the next widening, and how many the next setback will ask for. */
  private wait = 0;
  private patience = 1;
  private readonly times = new Map<string, { readonly count: number; readonly meanMs: number }>();
  /** The reads of slow rounds that have not come back. Nothing widens until they have shown why. */
  private readonly stragglers = new Set<Read>();

  get width(): number {
    return WIDTHS[this.round.level]!;
  }

  /** Some read has found its object. */
  get hasFound(): boolean {
    return this.times.size > 0;
  }

  start(type: string, now: number): Read {
    const { round } = this;
    const read = { type, startedAt: now, round };
    if (round.started++ < this.width) round.running.add(read);
    return read;
  }

  /** The read has found its object. */
  end(read: Read, now: number): void {
    const { type, round } = read;
    const took = now - read.startedAt;
    if (round.running.delete(read)) round[this.isLate(read, now) ? 'late' : 'onTime']++;
    const { count, meanMs } = this.times.get(type) ?? { count: 0, meanMs: took };
    if (round.wasSlow && took > Math.max(4 * meanMs, meanMs + SLEEP_MS)) this.ruleOut(read);
    if (count < SAMPLES) this.times.set(type, { count: count + 1, meanMs: meanMs + (took - meanMs) / (count + 1) });
    this.stragglers.delete(read);
    this.judge(now);
  }

  /** The read has failed, or found nothing. */
  fail(read: Read): void {
    this.stragglers.delete(read);
    this.fallBack(0);
  }

  /** The API is known to have throttled this read. */
  ruleOut({ round }: Read): void {
    this.highest = Math.min(this.highest, Math.max(0, round.level - 1));
    if (this.round.level > this.highest) this.round = roundAt(this.highest);
  }

  private isLate({ type, startedAt }: Read, now: number): boolean {
    return now - startedAt > 1.5 * (this.times.get(type)?.meanMs ?? Infinity) + NOISE_MS;
  }

  private judge(now: number): void {
    const { round, width } = this;
    const overdue = [...round.running].filter((read) => this.isLate(read, now));
    if (round.late + overdue.length > width * TOLERATED) {
      round.wasSlow = true;
      if (round.level > 0) for (const read of overdue) this.stragglers.add(read);
      this.fallBack(Math.max(0, round.level - 1));
    } else if (round.onTime >= width * (1 - TOLERATED)) {
      const widens = this.stragglers.size === 0 && this.wait-- <= 0;
      this.round = roundAt(Math.min(this.highest, round.level + (widens ? 1 : 0)));
    }
  }

  private fallBack(level: number): void {
    if (level < this.round.level) {
      this.wait = this.patience;
      this.patience *= 2;
    }
    this.round = roundAt(level);
  }
}
