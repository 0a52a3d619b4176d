// Which objects a value names.
//
// A name may be a whole string, a number, a key of a map, a word in a document or a list with commas, or a part of a path:
// "auth/apps/role/deploy" names the mount "apps". A wrong guess costs a wait or a read, so this errs towards finding names.
import { formatConfigResource, providerId } from '../../addr/index.js';
import { getOrCreate, groupBy } from '../../base/collections.js';
import { plannedOf, refersTo } from '../../rules/index.js';
import { formatNumber, type Value } from '../../value/index.js';
import type { ObjectSteps } from '../baseline/steps.js';
import { isEnding, type OrderObject } from '../input.js';
import { fieldsOf, folded, isOwnName, textOf } from './fields.js';

const WORD = /[^\s"'`,;=\\()[\]{}<>|]+/g;
const BETWEEN_PARTS = /[/:]/;
/** No path is longer, and the leading parts of a longer word would take quadratic time. */
const LONGEST_PATH = 1000;

function addText(text: string, words: string[]): void {
  const whole = folded(text);
  words.push(whole);
  for (const found of whole.match(WORD) ?? []) {
    const word = found === whole ? whole : folded(found);
    if (word !== whole) words.push(word);
    if (word.length > LONGEST_PATH || !BETWEEN_PARTS.test(word)) continue;
    let end = 0;
    for (const part of word.split(BETWEEN_PARTS)) {
      end += part.length + 1;
      words.push(part, word.slice(0, end - 1));
    }
  }
}

/** All that may be a name in `value`, with repeats. */
export function wordsIn(value: Value, words: string[] = []): string[] {
  if (value.kind === 'string') addText(value.value, words);
  else if (value.kind === 'number') words.push(formatNumber(value.value));
  else if ('items' in value) for (const item of value.items) wordsIn(item, words);
  else if ('entries' in value) {
    if (value.kind === 'map') for (const key of value.entries.keys()) addText(key, words);
    for (const item of value.entries.values()) wordsIn(item, words);
  }
  return words;
}

const LABELS = /^(?:tags(?:_all)?|(?:\w+_)?labels)$/;
const labelWords = new WeakMap<OrderObject, ReadonlySet<string>>();

/** The words that an object has only in its maps of tags or labels. Those often repeat a name that a whole stack goes by. */
function onlyInLabels(object: OrderObject): ReadonlySet<string> {
  return getOrCreate(labelWords, object, () => {
    const attributes = [object.before, plannedOf(object)].flatMap((side) =>
      'entries' in side ? [...side.entries] : [],
    );
    const isLabels = ([name, value]: [string, Value]): boolean => 'entries' in value && LABELS.test(name);
    const words = new Set(attributes.filter(isLabels).flatMap(([, value]) => wordsIn(value)));
    for (const each of words.size > 0 ? attributes : [])
      if (!isLabels(each)) for (const word of wordsIn(each[1])) words.delete(word);
    return words;
  });
}

/** One of the things that an object is called. */
interface Entry {
  readonly target: ObjectSteps;
  /** The target's own value, with its marks. */
  readonly name: Value;
  /** Its id or its name, which means it even where nothing refers to it. */
  readonly isProper: boolean;
}

export interface Mention extends Entry {
  /** All that name the target. `name` is the most telling of them. */
  readonly words: readonly string[];
}

const IDS = new Set(['id', 'arn', 'self_link']);
/** A word that more objects than this go by names none of them. */
const MOST_NAMESAKES = 32;

/** Some objects, by what they are called. */
export class Directory {
  private readonly byName = new Map<string, Entry[]>();
  /** Any other string of an object may be a handle to it, such as an address or an accessor. */
  private readonly byHandle = new Map<string, Entry[]>();
  private byBlock?: ReadonlyMap<string, readonly OrderObject[]>;
  private readonly sharedByBlock = new Map<string, Set<string | undefined>>();

  /** `objects` are all that the plan has. Only those that are added are found. */
  constructor(private readonly objects: readonly OrderObject[]) {}

  add(target: ObjectSteps): void {
    const { object } = target;
    for (const [field, name] of fieldsOf(object.before)) {
      const [word, isProper] = [textOf(name), IDS.has(field) || isOwnName(object, field)];
      if (!word || !(isProper || name.kind === 'string')) continue;
      const entries = getOrCreate(isProper ? this.byName : this.byHandle, word, () => []);
      if (entries.length <= MOST_NAMESAKES && entries.at(-1)?.target !== target)
        entries.push({ target, name, isProper });
    }
  }

  /** One mention for each other object that these words of `source` name. `blocks` are those that it refers to. */
  find(source: OrderObject, words: readonly string[], blocks: () => ReadonlySet<string>): Mention[] {
    const found = new Map<ObjectSteps, Entry & { words: string[] }>();
    for (const index of [this.byName, this.byHandle]) {
      for (const word of words) {
        const entries = index.get(word);
        if (!entries || entries.length > MOST_NAMESAKES) continue;
        for (const entry of entries) {
          const earlier = found.get(entry.target);
          if (entry.target.object === source || earlier?.words.includes(word)) continue;
          if (!this.isMeant(source, entry, word, blocks)) continue;
          if (earlier) earlier.words.push(word);
          else found.set(entry.target, { ...entry, words: [word] });
        }
      }
    }
    return [...found.values()];
  }

  private isMeant(source: OrderObject, entry: Entry, word: string, blocks: () => ReadonlySet<string>): boolean {
    const { addr, provider } = entry.target.object;
    const isNear = providerId(provider.source) === providerId(source.provider.source);
    if (entry.isProper && isNear && !/^\d{1,3}$/.test(word) && !onlyInLabels(source).has(word)) return true;
    const block = formatConfigResource(addr);
    return blocks().has(block) && (entry.isProper || !this.sharedIn(block).has(word));
  }

  /** The strings that several instances of a block have, such as a region. Unless all of them go, those name none. */
  private sharedIn(block: string): Set<string | undefined> {
    return getOrCreate(this.sharedByBlock, block, () => {
      this.byBlock ??= groupBy(this.objects, ({ addr }) => formatConfigResource(addr));
      const instances = this.byBlock.get(block) ?? [];
      const owners = new Map<string | undefined, OrderObject>();
      const shared = new Set<string | undefined>();
      for (const object of instances.every(isEnding) ? [] : instances) {
        for (const value of fieldsOf(object.before).values())
          if (getOrCreate(owners, textOf(value), () => object) !== object) shared.add(textOf(value));
      }
      return shared;
    });
  }
}

/** Gives the blocks that an object refers to, or did when it was last applied. They are gathered only if needed. */
export function blocksBehind({ dependencies, storedDependencies = [] }: OrderObject): () => ReadonlySet<string> {
  let blocks: Set<string> | undefined;
  return () => {
    blocks ??= new Set([...dependencies, ...storedDependencies]);
    return blocks;
  };
}

/** A part often has the name of its whole for an id. So if only one of the two refers to the other, that one is the part. */
export function isPartOf(part: OrderObject, whole: OrderObject): boolean {
  return refersTo(part, whole) && !refersTo(whole, part);
}
