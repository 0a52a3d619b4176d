// The sending side of the scp protocol. The peers use it too, so a host that works with them needs nothing more.
import { once } from 'node:events';
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';

export class ScpSender {
  readonly #channel: Duplex;
  readonly #replies: AsyncIterator<Buffer>;
  #unread = '';

  constructor(channel: Duplex) {
    this.#channel = channel;
    this.#replies = channel.iterator({ destroyOnReturn: false });
  }

  /** The receiver answers its start and each step with a zero byte, or else with a line that says what is wrong. */
  async accepted(): Promise<void> {
    while (!this.#unread.startsWith('\0')) {
      if (this.#unread.includes('\n')) throw new Error(this.#unread.split('\n')[0]!.replace(/^\p{Cc}/u, ''));
      const { done, value } = await this.#replies.next();
      if (done) throw new Error('scp ended early. Is it installed on the host?');
      this.#unread += value;
    }
    this.#unread = this.#unread.slice(1);
  }

  async content(name: string, size: number, chunks: AsyncIterable<Buffer> | Iterable<Buffer>): Promise<void> {
    await this.#announce(`C0644 ${size}`, name);
    let sent = 0;
    for await (const chunk of chunks) {
      sent += chunk.length;
      if (sent > size) break;
      if (!this.#channel.write(chunk)) await once(this.#channel, 'drain');
    }
    if (sent !== size) throw new Error(`${name} changed while it was being copied`);
    await this.#send('\0');
  }

  async file(name: string, path: string): Promise<void> {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
    await this.content(name, stats.size, { [Symbol.asyncIterator]: () => createReadStream(path).iterator() });
  }

  async folder(name: string, path: string): Promise<void> {
    await this.#announce('D0755 0', name);
    await this.entries(path);
    await this.#send('E\n');
  }

  /** Links are followed. */
  async entries(folder: string): Promise<void> {
    for (const name of readdirSync(folder)) {
      const path = join(folder, name);
      await (statSync(path).isDirectory() ? this.folder(name, path) : this.file(name, path));
    }
  }

  #announce(header: string, name: string): Promise<void> {
    if (name.includes('\n')) throw new Error(`scp cannot carry the name ${JSON.stringify(name)}`);
    return this.#send(`${header} ${name}\n`);
  }

  #send(text: string): Promise<void> {
    this.#channel.write(text);
    return this.accepted();
  }
}
