// Characters, case and white space as the peers see them.
import { takenApart } from './define.js';

/** Newer versions of Unicode than the peers' join Indic consonants across a virama. */
const CONJUNCT = /(?<=[\p{M}\u200d])(?=[^\P{Lo}\u0e33\u0eb3])/u;
/** The segmenter's cost grows with the square of the length of its input. */
const WINDOW = 256;

let segmenter: Intl.Segmenter | undefined;

/** Whether every UTF-16 unit is a character of its own. */
export function isSimple(text: string): boolean {
  return !/[\u0300-\uffff]|\r\n/.test(text);
}

/** What a reader takes for single characters. */
export function graphemes(text: string): string[] {
  takenApart(text);
  if (isSimple(text)) return text.split('');
  segmenter ??= new Intl.Segmenter('en');
  const found: string[] = [];
  for (let at = 0, size = WINDOW; at < text.length; ) {
    const segments = Array.from(segmenter.segment(text.slice(at, at + size)), ({ segment }) => segment);
    // The window may have cut a character, and half of a surrogate pair looks like one more.
    const whole = at + size < text.length ? segments.slice(0, -2) : segments;
    size = whole.length > 0 ? WINDOW : size * 2;
    for (const segment of whole) {
      at += segment.length;
      found.push(...(segment.length > 2 ? segment.split(CONJUNCT) : [segment]));
    }
  }
  return found;
}

export function countGraphemes(text: string): number {
  return isSimple(text) ? text.length : graphemes(text).length;
}

const ASCII = /^[\0-\x7f]*$/;

/** One code point maps to one: `ß` stays. */
function upperOf(character: string): string {
  const mapped = character.toUpperCase();
  if ([...mapped].length === 1) return mapped;
  // A Greek letter with an iota below has a single capital, which composition finds.
  const [base, ...accents] = character.normalize('NFD');
  const composed = (base!.toUpperCase() + accents.join('')).normalize('NFC');
  return accents.includes('\u0345') && composed.length === 1 ? composed : character;
}

export function upper(text: string): string {
  return ASCII.test(text) ? text.toUpperCase() : Array.from(takenApart(text), upperOf).join('');
}

export function lower(text: string): string {
  return ASCII.test(text) ? text.toLowerCase() : Array.from(takenApart(text), (c) => [...c.toLowerCase()][0]).join('');
}

function titleOf(character: string): string {
  if (/\p{Script=Georgian}/u.test(character)) return character;
  return [...'ǅǈǋǲ'].find((digraph) => digraph.toLowerCase() === character.toLowerCase()) ?? upperOf(character);
}

/** A word begins after white space, or after any ASCII but letters, digits and the underscore. */
export function title(text: string): string {
  return takenApart(text).replace(/(?<=^|[^\w\x80-\u{10ffff}]|\p{White_Space})./gsu, titleOf);
}

/** Removes from both ends the code points that `unwanted` accepts. */
export function trimWhere(text: string, unwanted: (character: string) => boolean): string {
  let [start, end] = [0, text.length];
  for (const character of text) {
    if (!unwanted(character)) break;
    start += character.length;
  }
  while (end > start) {
    const last = [...text.slice(Math.max(start, end - 2), end)].at(-1)!;
    if (!unwanted(last)) break;
    end -= last.length;
  }
  return text.slice(start, end);
}

export function trimSpace(text: string): string {
  return trimWhere(text, (c) => /\p{White_Space}/u.test(c));
}

/** What is certain of a string that begins with `text`: what follows may combine with its last character. */
export function safePrefix(text: string): string {
  if (/[-_:;/\\,.(){}[\]|?!~ \t@#$%^&*+"']$/.test(text)) return text;
  return graphemes(text).slice(0, -1).join('');
}
