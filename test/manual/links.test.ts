import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/lab.js';

const pagesIn = (dir) =>
  readdirSync(join(root, dir), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(root, dir, name));

function anchorsOf(page) {
  const headings = [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link within the manual leads somewhere', () => {
  const broken = [join(root, 'README.md'), ...pagesIn('docs'), ...pagesIn('examples')].flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
      },
    ),
  );
  assert.deepEqual(broken, []);
});
