// One block of a DEFLATE stream (RFC 1951), in whichever of the three encodings is the shortest.

/** A literal byte if `distance` is zero, and otherwise a copy of `value` bytes. */
export interface Token {
  readonly value: number;
  readonly distance: number;
}

export class BitWriter {
  readonly bytes: number[] = [];
  private pending = 0;
  private count = 0;

  write(bits: number, count: number): void {
    this.pending |= bits << this.count;
    for (this.count += count; this.count >= 8; this.count -= 8) {
      this.bytes.push(this.pending & 0xff);
      this.pending >>>= 8;
    }
  }

  alignToByte(): void {
    this.write(0, -this.count & 7);
  }
}

/** A symbol of one of the alphabets, with the bits that follow it. */
type Item = readonly [symbol: number, extra: number, extraCount: number];

/** Lengths and distances fall into ranges that double after every 2^`spread` symbols. */
function ranged(n: number, spread: number, first: number): Item {
  const extraCount = Math.max(0, 31 - Math.clz32(n) - spread);
  return [first + (extraCount << spread) + (n >> extraCount), n & ((1 << extraCount) - 1), extraCount];
}

function literalItem({ value, distance }: Token): Item {
  if (distance === 0) return [value, 0, 0];
  return value === 258 ? [285, 0, 0] : ranged(value - 3, 2, 257);
}

/** Optimal code lengths of at most `limit` bits, by package-merge. On a tie, a package comes before a symbol. */
function codeLengths(items: readonly Item[], limit: number): number[] {
  const counts: number[] = [];
  for (const [symbol] of items) counts[symbol] = (counts[symbol] ?? 0) + 1;
  const leaves = counts
    .flatMap((weight, symbol) => ({ weight, symbols: [symbol] }))
    .sort((a, b) => a.weight - b.weight);
  let row = leaves;
  for (let level = 1; level < Math.min(limit, leaves.length - 1); level++) {
    const packages = Array.from({ length: row.length >> 1 }, (_, i) => {
      const [a, b] = [row[2 * i]!, row[2 * i + 1]!];
      return { weight: a.weight + b.weight, symbols: a.symbols.concat(b.symbols) };
    });
    row = [...packages, ...leaves].sort((a, b) => a.weight - b.weight);
  }
  const lengths = new Array<number>(counts.length).fill(0);
  for (const { symbols } of row.slice(0, Math.max(1, 2 * leaves.length - 2)))
    for (const symbol of symbols) lengths[symbol]!++;
  return lengths;
}

/** Writes items in the canonical code for these lengths. */
function encoder(out: BitWriter, lengths: readonly number[]): (item: Item) => void {
  const codes: number[] = [];
  for (let length = 1, next = 0; length <= 15; length++, next <<= 1) {
    for (const [symbol, own] of lengths.entries()) {
      if (own === length)
        codes[symbol] = Number.parseInt([...(next++).toString(2).padStart(length, '0')].reverse().join(''), 2);
    }
  }
  return ([symbol, extra, extraCount]) => {
    out.write(codes[symbol]!, lengths[symbol]!);
    out.write(extra, extraCount);
  };
}

function sizeOf(items: readonly Item[], lengths: readonly number[]): number {
  return items.reduce((bits, [symbol, , extraCount]) => bits + lengths[symbol]! + extraCount, 0);
}

/** The code lengths themselves, with runs shortened. */
function runLengths(lengths: readonly number[]): Item[] {
  const items: Item[] = [];
  for (let at = 0; at < lengths.length; ) {
    const length = lengths[at]!;
    let run = 1;
    while (lengths[at + run] === length && run < (length === 0 ? 138 : 6)) run++;
    if (run < 3 || (length !== 0 && lengths[at - 1] !== length)) run = 1;
    if (run === 1) items.push([length, 0, 0]);
    else items.push(length !== 0 ? [16, run - 3, 2] : run < 11 ? [17, run - 3, 3] : [18, run - 11, 7]);
    at += run;
  }
  return items;
}

export function writeStored(out: BitWriter, bytes: Buffer, last: boolean): void {
  out.write(last ? 1 : 0, 3);
  out.alignToByte();
  out.write(bytes.length, 16);
  out.write(bytes.length ^ 0xffff, 16);
  for (const byte of bytes) out.bytes.push(byte);
}

const END: Item = [256, 0, 0];
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/** A literal code and a distance code, with the size of the header that announces them. */
interface Codes {
  readonly literal: readonly number[];
  readonly distance: readonly number[];
  readonly headerSize: number;
  writeHeader(out: BitWriter): void;
}

function fixedCodes(): Codes {
  return {
    literal: Array.from({ length: 288 }, (_, symbol) => (symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7)),
    distance: new Array<number>(30).fill(5),
    headerSize: 3,
    writeHeader: (out) => out.write(0b010, 3),
  };
}

function dynamicCodes(literals: readonly Item[], distances: readonly Item[]): Codes {
  const [literal, distance] = [codeLengths(literals, 15), codeLengths(distances, 15)];
  const runs = runLengths([...literal, ...distance]);
  const runCode = codeLengths(runs, 7);
  const listed = HEADER_ORDER.slice(0, Math.max(4, HEADER_ORDER.findLastIndex((symbol) => runCode[symbol]) + 1));
  return {
    literal,
    distance,
    headerSize: 17 + 3 * listed.length + sizeOf(runs, runCode),
    writeHeader(out) {
      out.write(0b100, 3);
      out.write(literal.length - 257, 5);
      out.write(distance.length - 1, 5);
      out.write(listed.length - 4, 4);
      for (const symbol of listed) out.write(runCode[symbol] ?? 0, 3);
      runs.forEach(encoder(out, runCode));
    },
  };
}

/** `bytes` is what the tokens stand for, if the block may be stored as it is. */
export function writeBlock(out: BitWriter, tokens: readonly Token[], bytes: Buffer | undefined): void {
  const literals = [...tokens.map(literalItem), END];
  const distances = tokens.filter((token) => token.distance).map((token) => ranged(token.distance - 1, 1, 0));
  // A distance code must have a symbol, used or not.
  if (distances.length === 0) distances.push([0, 0, 0]);
  const size = (codes: Codes): number =>
    codes.headerSize + sizeOf(literals, codes.literal) + sizeOf(distances, codes.distance);
  const [fixed, dynamic] = [fixedCodes(), dynamicCodes(literals, distances)];
  const codes = size(dynamic) < size(fixed) ? dynamic : fixed;
  if (bytes && bytes.length <= 0xffff && (bytes.length + 5) * 8 < size(codes)) {
    writeStored(out, bytes, false);
    return;
  }
  codes.writeHeader(out);
  const [writeLiteral, writeDistance] = [encoder(out, codes.literal), encoder(out, codes.distance)];
  let copies = 0;
  for (const item of literals) {
    writeLiteral(item);
    if (item[0] > END[0]) writeDistance(distances[copies++]!);
  }
}
