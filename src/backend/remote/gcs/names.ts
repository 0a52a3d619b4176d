import { posix } from 'node:path';
import type { GcsSettings } from './index.js';

/** With `file` empty, it is the prefix of all the objects. */
export function objectName({ prefix = '' }: GcsSettings, file: string): string {
  return posix.join('/', prefix, '/', file).slice(1);
}
