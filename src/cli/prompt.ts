import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { clean, type Style } from '../render/index.js';
import type { Output } from './output.js';

const PROMPT = '  Enter a value: ';

/** One reader for the whole run, since a pipe may deliver several answers at once. */
let pipedLines: AsyncIterator<string> | undefined;

async function readPiped(signal: AbortSignal): Promise<string | undefined> {
  pipedLines ??= createInterface({ input: process.stdin, terminal: false, signal })[Symbol.asyncIterator]();
  return (await pipedLines.next()).value;
}

function readTyped(secret: boolean, signal: AbortSignal): Promise<string | undefined> {
  // In terminal mode it is readline that echoes, and a secret's echo goes nowhere.
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal: secret, signal });
  return new Promise((resolve) => {
    reader.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
    reader.on('close', () => resolve(undefined));
    reader.on('line', (line) => {
      resolve(line);
      reader.close();
    });
  });
}

/** The first line of `question` is its title. Undefined if input ends or the run is interrupted. */
export async function prompt(
  question: string,
  { secret, signal, output, style }: { secret: boolean; signal: AbortSignal; output: Output; style: Style },
): Promise<string | undefined> {
  if (signal.aborted) return undefined;
  const [title = '', ...rest] = clean(question).split('\n');
  const answer = process.stdin.isTTY ? readTyped(secret, signal) : readPiped(signal);
  output.out([style.bold(title), ...rest.map((line) => `  ${line}`), '', style.bold(PROMPT)].join('\n'));
  const line = await answer;
  output.out(secret && process.stdin.isTTY ? '\n\n' : '\n');
  return line?.trimEnd();
}
