import { getOrCreate } from '../base/collections.js';
import { type Diagnostic, diagnosticsOf, distinct } from '../diag/index.js';

const NOW = Promise.resolve();

/** Tracks all that an evaluation has started, so that a run ends only when it is quiet, and reports each failure once. */
export class Work {
  private running = 0;
  private readonly failures = new Set<unknown>();
  private wake: (() => void)[] = [];

  /** `action` starts on a fresh stack, so a chain of references may be of any length. `keep` is the first to get its result. */
  start<T>(action: () => Promise<T> | T, keep?: (result: T) => void): Promise<T> {
    this.running++;
    const promise = NOW.then(action);
    promise.then((result) => {
      keep?.(result);
      this.end();
    }, this.fail);
    return promise;
  }

  private readonly fail = (caught: unknown): void => {
    this.failures.add(caught);
    this.end();
  };

  private end(): void {
    if (--this.running === 0) for (const resume of this.wake.splice(0)) resume();
  }

  get hasFailed(): boolean {
    return this.failures.size > 0;
  }

  /** Waits until nothing runs, and gives the errors so far. */
  async settle(): Promise<Diagnostic[]> {
    while (this.running > 0) await new Promise<void>((resume) => this.wake.push(resume));
    return distinct([...this.failures].flatMap(diagnosticsOf)).sort(byPlace);
  }
}

function byPlace(a: Diagnostic, b: Diagnostic): number {
  const [x, y] = [a.range?.file.name ?? '', b.range?.file.name ?? ''];
  return x === y ? (a.range?.start ?? 0) - (b.range?.start ?? 0) : x < y ? -1 : 1;
}

/** Results that are computed once. One that has arrived can be read without waiting. */
export class Memo<K, V> {
  private readonly promises = new Map<K, Promise<V>>();
  private readonly values = new Map<K, V>();

  constructor(private readonly work: Work) {}

  get(key: K, compute: () => Promise<V> | V): Promise<V> {
    return getOrCreate(this.promises, key, () => this.work.start(compute, (value) => this.values.set(key, value)));
  }

  peek(key: K): V | undefined {
    return this.values.get(key);
  }
}
