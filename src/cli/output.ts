import { type Style, styleOf } from '../render/index.js';

/** Standard output and error. What is written in one turn of the event loop leaves in one call. */
export interface Output {
  out(text: string): void;
  err(text: string): void;
  /** Resolves once everything has left the process. */
  drain(): Promise<void>;
}

export function openOutput(): Output {
  let pending = '';
  let scheduled = false;
  const lastWrites = new Map<NodeJS.WriteStream, Promise<unknown>>();

  function send(stream: NodeJS.WriteStream, text: string): void {
    // A reader that went away, such as `head`, must not end an apply.
    if (!lastWrites.has(stream)) stream.on('error', () => {});
    lastWrites.set(stream, new Promise((resolve) => stream.write(text, resolve)));
  }

  function flush(): void {
    if (pending) send(process.stdout, pending);
    [pending, scheduled] = ['', false];
  }

  return {
    out(text) {
      pending += text;
      if (!scheduled) setImmediate(flush);
      scheduled = true;
    },
    err(text) {
      flush();
      send(process.stderr, text);
    },
    async drain() {
      flush();
      await Promise.all(lastWrites.values());
    },
  };
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function styleFor(stream: NodeJS.WriteStream, noColor: boolean): Style {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const wanted = FORCE_COLOR ? FORCE_COLOR !== '0' : isTerminal(stream);
  return styleOf({ color: wanted && !noColor && !NO_COLOR, width: Math.min(stream.columns || 78, 120) });
}
