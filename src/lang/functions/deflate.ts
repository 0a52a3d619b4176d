// DEFLATE with the choices that Go makes at its default level. zlib's output is as valid but differs,
// and a `base64gzip` in user data that changed would replace the machine.
import { BitWriter, type Token, writeBlock, writeStored } from './deflate-block.js';

const WINDOW = 1 << 15;
const MIN_MATCH = 4;
const MAX_MATCH = 258;
const TOKENS_PER_BLOCK = 1 << 14;
const HASH_BITS = 17;
/** After a match this long, the next position is not searched for a better one. */
const LAZY = 16;
/** A match this long ends the search, as do this many tries. */
const NICE = 128;
const TRIES = 128;
/** The shortest match is not worth a longer distance. */
const NEAR = 4096;

class Matcher {
  private readonly data: Buffer;
  private readonly heads = new Int32Array(1 << HASH_BITS).fill(-1);
  private readonly earlier = new Int32Array(WINDOW);

  constructor(data: Buffer) {
    this.data = data;
  }

  /** Records a position, and returns the last one whose next four bytes hash alike. */
  insert(at: number): number {
    if (at + MIN_MATCH > this.data.length) return -1;
    const hash = Math.imul(this.data.readInt32BE(at), 0x1e35a7bd) >>> (32 - HASH_BITS);
    const previous = this.heads[hash]!;
    this.earlier[at % WINDOW] = previous;
    this.heads[hash] = at;
    return previous;
  }

  longest(at: number, first: number, floor: number): Token | undefined {
    const { data } = this;
    const limit = Math.min(MAX_MATCH, data.length - at);
    let best: Token | undefined;
    for (let from = first, tries = TRIES; from >= floor && tries > 0; from = this.earlier[from % WINDOW]!, tries--) {
      let length = 0;
      while (length < limit && data[from + length] === data[at + length]) length++;
      if (length > (best?.value ?? MIN_MATCH - 1) && (length > MIN_MATCH || at - from <= NEAR)) {
        best = { value: length, distance: at - from };
        if (length >= Math.min(NICE, limit)) break;
      }
      if (from === floor) break;
    }
    return best;
  }
}

/** The stream ends with two empty blocks, because the peers flush before they close. */
export function deflate(data: Buffer): Buffer {
  const out = new BitWriter();
  const matcher = new Matcher(data);
  let tokens: Token[] = [];
  let [blockStart, covered] = [0, 0];
  // Go holds two windows of input at a time, and can neither match nor store what has slid out.
  let base = 0;
  const endBlock = (): void => {
    writeBlock(out, tokens, blockStart >= base ? data.subarray(blockStart, covered) : undefined);
    [tokens, blockStart] = [[], covered];
  };
  const emit = (token: Token): void => {
    covered += token.distance ? token.value : 1;
    if (tokens.push(token) === TOKENS_PER_BLOCK) endBlock();
  };

  let pending: Token | undefined;
  for (let at = 0; at < data.length; ) {
    if (at > base + 2 * WINDOW - MIN_MATCH - MAX_MATCH && data.length > base + 2 * WINDOW) base += WINDOW;
    const candidate = matcher.insert(at);
    const held = pending?.value ?? MIN_MATCH - 1;
    const searches = data.length - at > held && held < LAZY;
    const match = searches ? matcher.longest(at, candidate, Math.max(base, at - WINDOW)) : undefined;
    if (pending && (match?.value ?? 0) <= held) {
      emit(pending);
      while (++at < covered) matcher.insert(at);
      pending = undefined;
    } else {
      if (covered < at) emit({ value: data[covered]!, distance: 0 });
      pending = match;
      at++;
    }
  }
  if (covered < data.length) emit({ value: data[covered]!, distance: 0 });
  if (tokens.length > 0) endBlock();
  writeStored(out, Buffer.alloc(0), false);
  writeStored(out, Buffer.alloc(0), true);
  return Buffer.from(out.bytes);
}
