import type { Readable } from 'node:stream';

/** Output that never ends its line is passed on in pieces of about this size. */
const LONGEST_LINE = 2 ** 16;

export function onLines(stream: Readable, output: (line: string) => void): void {
  let unfinished = '';
  const flush = (): void => {
    if (unfinished) output(unfinished);
    unfinished = '';
  };
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = (unfinished + text).split(/\r?\n/);
    unfinished = lines.pop()!;
    for (const line of lines) output(line);
    if (unfinished.length > LONGEST_LINE) flush();
  });
  stream.on('end', flush);
}
