import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { folder } from '../support/folder.js';
import { needs } from '../support/lab.js';
import { scalingUp } from './fixtures.js';

const executablePath = process.env.PATH.split(delimiter)
  .map((dir) => join(dir, 'chromium'))
  .find(existsSync);

describe('the plan page', needs('chromium', executablePath, 'install it, as .ci/run does'), () => {
  let browser: Browser;
  before(async () => {
    browser = await chromium.launch({
      executablePath,
      args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
    });
  });
  after(() => browser.close());

  async function open({ ordo, write, dir }) {
    write({ 'plan.html': (await ordo('show', '-html', 'plan')).stdout });
    const page = await browser.newPage();
    const [requests, problems] = [[], []];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => problems.push(message.text())).on('pageerror', (error) => problems.push(error));
    await page.goto(pathToFileURL(join(dir, 'plan.html')).href);
    return { page, requests, problems };
  }

  test('draws rule edges, shows a diff on a click, and shows values as text', async (t) => {
    const markup = '</pre><img src=x><b>bold</b>';
    const { page, requests, problems } = await open(await scalingUp(t, `-var=note=${markup}`));
    assert.match(
      await page.locator('.edge.rule title').first().textContent(),
      /replica_of.*at least its primary's cores/,
    );
    const [primary, replica] = ['primary', 'replica[0]'].map((name) => page.locator('a.step', { hasText: name }));
    assert.ok((await replica.boundingBox()).x < (await primary.boundingBox()).x);
    await primary.click();
    const diff = await page.locator('section:not(#summary):visible').innerText();
    assert.ok(diff.includes('2 -> 8') && diff.includes(markup));
    assert.equal(await page.locator('img, b').count(), 0);
    assert.ok(!(await page.content()).includes('hunter2'));
    assert.deepEqual([requests.length, problems], [1, []]);
  });

  test('finds one change among 1,000', async (t) => {
    const project = folder(t, {
      'main.tf': 'resource "terraform_data" "a" {\n count = 1000\n input = "host-${count.index}.example"\n}',
    });
    await project.ordo('plan', '-out=plan');
    const { page } = await open(project);
    assert.equal(await page.locator('a.step').count(), 1000);
    await page.fill('input', 'HOST-777.');
    assert.equal(await page.locator('output').textContent(), '1 found');
    await page.locator('a.step:visible').click();
    assert.match(
      await page.locator('section:not(#summary):visible').innerText(),
      /terraform_data\.a\[777\] will be created/,
    );
  });
});
