import { quote } from '../addr/index.js';

/** What can move the cursor, start an escape sequence, or reorder the text around it. Tabs and newlines cannot. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes someone else's text safe to show in a terminal. */
export function clean(text: string): string {
  if (text.search(UNSAFE) < 0) return text;
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** As `clean`, for text that must not begin a line of its own. */
export function cleanLine(text: string): string {
  return clean(text).replaceAll('\n', '\\n');
}

/** Breaks prose at spaces. A line that starts with a space is laid out already, and stays. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const paragraph of text.split('\n')) {
    if (paragraph.length <= width || /^\s/.test(paragraph)) {
      lines.push(paragraph);
      continue;
    }
    let line = '';
    for (const word of paragraph.split(' ')) {
      if (line && line.length + 1 + word.length > width) {
        lines.push(line);
        line = word;
      } else line = line ? `${line} ${word}` : word;
    }
    lines.push(line);
  }
  return lines;
}

/** Such as `1 step` or `2 steps`. */
export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

/** Whole seconds as Go prints them, such as `1m5s`. */
export function formatElapsed(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const [h, m, s] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  if (h > 0) return `${h}h${m}m${s}s`;
  return m > 0 ? `${m}m${s}s` : `${s}s`;
}

/** A string in quotes, with whatever is invisible in it escaped. Unlike in HCL, `${` stands as it is. */
export function quoted(text: string): string {
  return /^[ !#-[\]-~]*$/.test(text) ? `"${text}"` : quote(text).replace(/([$%])\1\{/g, '$1{');
}
