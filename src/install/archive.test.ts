import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { zipSync } from 'fflate';
import { folder } from '../../test/support/folder.js';
import { unpack } from './archive.js';

for (const level of [0, 6] as const) {
  test(`a zip at level ${level} is unpacked, and refused once a byte of a file is changed`, async (t) => {
    const text = 'some text, '.repeat(200_000);
    const zip = zipSync({ 'a/b': Buffer.from(text), empty: Buffer.alloc(0) }, { level });
    const { dir, read, write } = folder(t, { 'good.zip': zip });
    await unpack(join(dir, 'good.zip'), 'zip', join(dir, 'good'));
    assert.ok(read('good/a/b') === text && read('good/empty') === '');
    zip[60] ^= 1;
    write({ 'bad.zip': zip });
    await assert.rejects(unpack(join(dir, 'bad.zip'), 'zip', join(dir, 'bad')), /the archive is damaged/);
  });
}
