import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { concealAddress, concealInCode, concealInMessage } from './url-secrets.js';

for (const [address, shown = address] of [
  ['git::https://me:pass@example.com/a?sshkey=k+/=&ref=v1', 'git::https://***@example.com/a?sshkey=***&ref=v1'],
  ['https://to/ken@example.com/a.zip', 'https://***@example.com/a.zip'],
  ['https://first.last:12/34@example.com/a.zip', 'https://***@example.com/a.zip'],
  ['https://example.com/a.zip?dG9rZW4=#more', 'https://example.com/a.zip?***#***'],
  ['https://example.com/a.zip?user=me@example.com&token=t', 'https://example.com/a.zip?user=***&token=***'],
  [`https://example.com/object/${'x'.repeat(200)}`, 'https://example.com/object/***'],
  ['me:pass@github.com/acme/net', '***@github.com/acme/net'],
  ['git::ssh://me:pass@example.com/a', 'git::ssh://***@example.com/a'],
  ['git@example.com:a.git?sshkey=key', 'git@example.com:a.git?sshkey=***'],
  ['git::ssh://deploy@example.com:22/a.git//b?ref=net@1.2&depth=1'],
  ['git::deploy@example.com:a.git'],
  ['https://example.com/net@1.2/a.zip?archive=zip'],
  ['../modules/net@2'],
  ['git::file:///srv/net@2'],
  ['file://localhost/srv/net@2'],
  ['file://C:/srv/net@2'],
  ['file://me:pass@example.com/a', 'file://***@example.com/a'],
  ['git::file://me:pass@/srv/a', 'git::file://***@/srv/a'],
  ['acme/net/aws'],
]) {
  test(`${address.slice(0, 70)} is shown as ${shown}`, () => assert.equal(concealAddress(address), shown));
}

for (const [line, shown = line] of [
  ['source = "git::https://me:p"a s@example.com/a" # é', 'source = "git::https://********@example.com/a" # é'],
  ['{"a":"https:\\/\\/me:p@example.com","b":"x"}', '{"a":"https:\\/\\/****@example.com","b":"x"}'],
  [`source = "\${local.base}/a?sshkey=key&ref=v1"`, `source = "\${local.base}/a?sshkey=***&ref=v1"`],
  [`source = "https://me:\${var.t["a"]}@example.com"`, `source = "https://***\${var.t["a"]}@example.com"`],
  ['# was https://me:p@example.com', '# was https://****@example.com'],
  ['source = "git::ssh://deploy@example.com/a"'],
  ['member = var.a ? "user:me@example.com" : "nginx:1@sha256:ab"'],
  ['description = "See https://example.com/a, or ask me@example.com."'],
]) {
  test(`the line ${line}`, () => assert.equal(concealInCode(line), shown));
}

test('a message loses the pieces of a secret in any spelling, and the secrets of other URLs', () => {
  assert.equal(
    concealInMessage(
      "no host tokenpart; sent RestOf%2bit; redirected to 'https://example.com/b?sig=other': 403",
      'https://TokenPart/RestOf+it@example.com/a',
    ),
    "no host ***; sent ***; redirected to 'https://example.com/b?sig=***': 403",
  );
});

test('no character in a password or a token lets a part of it through', () => {
  const odd = fc.string({ unit: fc.constantFrom(..."/?#@:%\\ =+'[]é;"), maxLength: 3 });
  const forms = fc.constantFrom(
    (secret) => `git::https://me:${secret}@example.com/a.git?ref=v1`,
    (secret) => `https://${secret}@example.com/a.zip`,
    (secret) => `git::ssh://git:${secret}@example.com/a.git`,
    (secret) => `file://me:${secret}@example.com/a`,
    (secret) => `github.com/a/b?sshkey=${secret}`,
    (secret) => `https://me@example.com/a.zip?token=${secret}&archive=zip`,
  );
  const property = fc.property(forms, odd, odd, odd, (form, a, b, c) => {
    const address = form(`${a}Zebra${b}Zulu${c}`);
    const parsed = URL.canParse(address) ? new URL(address).href : '';
    for (const text of [
      concealAddress(address),
      concealInCode(`source = ${JSON.stringify(address)}`),
      concealInMessage(`${address} ${parsed}`, address),
    ]) {
      assert.doesNotMatch(text, /zebra|zulu/i);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
