// Addresses with wildcards, for `-target` and `-exclude`.
//
// `*` stands for any text within one name or key: `aws_instance.web_*`, `module.app[*].aws_instance.*`, `x.y[prod-*]`.
// Only a `*` in a quoted key can also be part of a plain address, so there it is read with care:
//
// - One that stands apart from any word, as in "*.example.com" or "/api/*", is never a wildcard. Such keys are common,
//   and a script that destroys one must not take its siblings once it is gone.
// - With any other, as in "prod-*", the address keeps its plain meaning until a plan finds that no such key exists.
//   Even then it destroys nothing, since the key may only just have gone.
import { parseKey, parseTarget, type Segment, targetOf } from './parse.js';
import { formatTarget, type InstanceAddr, type InstanceKey, type Target, targetContains } from './resource.js';

export interface Pattern {
  readonly kind: 'pattern';
  /** As it was written. */
  readonly text: string;
  /** Its names and string keys are globs, in which `\` protects the next character. A missing key stands for any. */
  readonly shape: Target;
  /** The text as a plain address, if it is one. While this is set, it is what the pattern means. */
  readonly literal?: Target;
  /** The resources or module calls whose names fit, but none of whose keys do. See `blockNamed`. */
  readonly missed?: ReadonlySet<string>;
  /** Those whose names fit, and whose keys are not known yet. They may be `missed` or not. */
  readonly undecided?: readonly string[];
}

/** What `-target` and `-exclude` take. */
export type Selector = Target | Pattern;

const SEGMENT =
  /\s*([\p{ID_Start}_*][\p{ID_Continue}*-]*)\s*(?:\[\s*(?:(\d+|"(?:[^"\\]|\\.)*")|([^\s"[\]*]*\*[^\s"[\]]*))\s*\])?\s*(\.(?=.)|$)/uy;
const STAR_IN_WORD = /(?<=[\p{L}\p{N}_-])\*|\*(?=[\p{L}\p{N}_-])/u;

/** Whether a `*` in the quoted key may be a wildcard. */
export function mayBeGlob(key: InstanceKey): boolean {
  return typeof key === 'string' && STAR_IN_WORD.test(key);
}

function keyGlob(literal: string | undefined, bare: string | undefined): InstanceKey {
  if (bare !== undefined) return bare === '*' ? undefined : bare.normalize('NFC').replaceAll('\\', '\\\\');
  const key = parseKey(literal);
  if (typeof key !== 'string') return key;
  const pieces = key.split(STAR_IN_WORD).map((piece) => piece.replace(/[\\*]/g, '\\$&'));
  return pieces.join('*');
}

function shapeOf(text: string): Target | undefined {
  const segments: Segment[] = [];
  SEGMENT.lastIndex = 0;
  while (SEGMENT.lastIndex < text.length) {
    const found = SEGMENT.exec(text);
    if (!found) return undefined;
    segments.push({ name: found[1]!, key: keyGlob(found[2], found[3]) });
  }
  // `module.app.*` is all in the module.
  const last = segments.at(-1);
  const module = last?.name === '*' && last.key === undefined ? targetOf(segments.slice(0, -1)) : undefined;
  return module?.kind === 'module' ? module : targetOf(segments);
}

/** The key of each module call, and then that of the resource. */
export function keysIn(target: Target): InstanceKey[] {
  return [...target.module, ...(target.kind === 'resource' ? [target] : [])].map(({ key }) => key);
}

export function parseSelector(text: string): Selector | undefined {
  const literal = parseTarget(text);
  if (literal ? !keysIn(literal).some(mayBeGlob) : !text.includes('*')) return literal;
  const shape = shapeOf(text);
  return shape && { kind: 'pattern', text, shape, literal };
}

export function formatSelector(selector: Selector): string {
  return selector.kind === 'pattern' ? selector.text : formatTarget(selector);
}

/** Takes the earliest place for each piece between the stars, which never needs a second try. */
export function fitsGlob(glob: string, text: string): boolean {
  const pieces = [''];
  for (const [token, escaped] of glob.matchAll(/\\(.)|\*|[^\\*]+/gs)) {
    if (token === '*') pieces.push('');
    else pieces[pieces.length - 1] += escaped ?? token;
  }
  const [first, last] = [pieces.shift()!, pieces.pop()];
  if (last === undefined) return text === first;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

export function fitsKey(glob: InstanceKey, key: InstanceKey): boolean {
  if (typeof glob === 'string') return typeof key === 'string' && fitsGlob(glob, key);
  return glob === undefined || glob === key;
}

/** Whether the names of `addr` fit the shape, and `keyFits` accepts the key at each depth. The resource's is the last. */
export function fitsShape(
  shape: Target,
  addr: Pick<InstanceAddr, 'module'> & Partial<InstanceAddr>,
  keyFits: (glob: InstanceKey, depth: number) => boolean,
): boolean {
  const depth = shape.module.length;
  if (shape.kind === 'module' ? addr.module.length < depth : addr.module.length !== depth) return false;
  if (!shape.module.every(({ name, key }, i) => fitsGlob(name, addr.module[i]!.name) && keyFits(key, i))) return false;
  if (shape.kind === 'module') return true;
  const { mode, type = '', name = '' } = addr;
  return mode === shape.mode && fitsGlob(shape.type, type) && fitsGlob(shape.name, name) && keyFits(shape.key, depth);
}

export function selectorContains(selector: Selector, addr: InstanceAddr): boolean {
  if (selector.kind !== 'pattern') return targetContains(selector, addr);
  if (selector.literal) return targetContains(selector.literal, addr);
  return fitsShape(selector.shape, addr, (glob, depth) => fitsKey(glob, (addr.module[depth] ?? addr).key));
}
