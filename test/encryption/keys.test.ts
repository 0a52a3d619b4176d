// The key providers and methods. OpenTofu must read what ordo writes, and ordo what OpenTofu writes.
import assert from 'node:assert/strict';
import { constants, generateKeyPairSync, privateDecrypt, publicEncrypt } from 'node:crypto';
import { test } from 'node:test';
import { connect as connectToGoogle } from '../../src/backend/encryption/keys/gcp-kms.js';
import { openbao } from '../../src/backend/encryption/keys/openbao.js';
import { certificate, serve } from '../backends/network.js';
import { APPLY, failure } from '../backends/support.js';
import { needsLab } from '../support/lab.js';
import { project } from '../support/project.js';
import { startMoto, startVault } from '../support/services.js';
import { ADDRESS, assertNothingReadable, codeIn, encryption, keyedBy, MAIN, SECRET } from './support.js';

const PASSPHRASE = 'passphrase = "correct hörse battery staple"';
const QUICK = 'iterations = 200000\n hash_function = "sha256"';

function metadataOf({ read }) {
  const [stored] = Object.values(JSON.parse(read('terraform.tfstate')).meta);
  return JSON.parse(Buffer.from(stored, 'base64').toString());
}

async function takeTurns(t, files, env = {}) {
  const here = project(t, { 'main.tf': MAIN, ...files }, env);
  await here.apply();
  assert.match((await here.tofu(...APPLY, `-replace=${ADDRESS}`)).stdout, /1 added, 0 changed, 1 destroyed/);
  assert.equal(await codeIn(here), SECRET);
  assertNothingReadable(here.dir);
  return here;
}

test('pbkdf2 with its defaults, and after a rename', needsLab(), async (t) => {
  const here = await takeTurns(t, keyedBy('pbkdf2', PASSPHRASE));
  const renamed = (more) => keyedBy('pbkdf2', PASSPHRASE + more)['encryption.tf'].replace(/(?<=[".])k\b/g, 'renamed');
  here.write({ 'encryption.tf': renamed('') });
  assert.match(
    await failure(codeIn(here)),
    /no metadata for "key_provider.pbkdf2.renamed", but for "key_provider.pbkdf2.k"/,
  );
  here.write({
    'encryption.tf': renamed('\n encrypted_metadata_alias = "OLD"').replace('OLD', 'key_provider.pbkdf2.k'),
  });
  assert.equal(await codeIn(here), SECRET);
});

const KEY_PROGRAM = `
console.log(JSON.stringify({ magic: 'OpenTofu-External-Key-Provider', version: 1 }));
const stored = JSON.parse(require('fs').readFileSync(0, 'utf8'))?.external_data;
const seed = String(Math.random());
const key = (text) => text && Buffer.from(text.padEnd(32)).toString('base64');
const keys = { encryption_key: key(seed), decryption_key: key(stored?.seed) };
console.log(JSON.stringify({ keys, meta: { external_data: { seed } } }));`;

const METHOD_PROGRAM = `
console.log(JSON.stringify({ magic: 'OpenTofu-External-Encryption-Method', version: 1 }));
const input = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const [key, payload] = [input.key, input.payload].map((text) => Buffer.from(text, 'base64'));
console.log(JSON.stringify({ payload: payload.map((byte, i) => byte ^ key[i % key.length]).toString('base64') }));`;

const node = (...args) => JSON.stringify([process.execPath, ...args]);

test('an external key, chained through pbkdf2, for an external method', needsLab(), async (t) => {
  await takeTurns(t, {
    'key.js': KEY_PROGRAM,
    'method.js': METHOD_PROGRAM,
    ...encryption(`
      key_provider "external" "e" { command = ${node('key.js')} }
      key_provider "pbkdf2" "p" {\n chain = key_provider.external.e\n encrypted_metadata_alias = "own"\n ${QUICK}\n}
      method "external" "m" {
        keys = key_provider.pbkdf2.p
        encrypt_command = ${node('method.js')}
        decrypt_command = ${node('method.js')}
      }
      state { method = method.external.m }`),
  });
});

test('JSON syntax, a short key, "aad", and a passphrase that TF_ENCRYPTION adds', needsLab(), async (t) => {
  const block = {
    key_provider: { pbkdf2: { k: { key_length: 16, salt_length: 8 } } },
    method: { aes_gcm: { m: { keys: 'key_provider.pbkdf2.k', aad: [1, 2, 3] } } },
    state: { method: 'method.aes_gcm.m', enforced: true },
  };
  const env = { TF_ENCRYPTION: `key_provider "pbkdf2" "k" {\n${PASSPHRASE}\n${QUICK}\n}` };
  await takeTurns(t, { 'encryption.tf.json': JSON.stringify({ terraform: { encryption: block } }) }, env);
});

test('aws_kms on moto, with a role', needsLab(), async (t) => {
  const moto = await startMoto();
  t.after(moto.stop);
  const headers = {
    'x-amz-target': 'TrentService.CreateKey',
    authorization: 'AWS4-HMAC-SHA256 Credential=testing/20240101/us-east-1/kms/aws4_request',
    'content-type': 'application/x-amz-json-1.1',
  };
  const { KeyMetadata: key } = await (await fetch(moto.url, { method: 'POST', headers, body: '{}' })).json();
  const role = `assume_role = { role_arn = "arn:aws:iam::123456789012:role/keys" }\n endpoints { sts = "${moto.url}" }`;
  const files = (id, more = '') => keyedBy('aws_kms', `kms_key_id = "${id}"\n key_spec = "AES_256"\n ${role}\n${more}`);
  const here = await takeTurns(t, files(key.KeyId), moto.env);
  // moto refuses to decrypt under another context. As in OpenTofu, the one that counts is stored with the key.
  here.write(files(key.KeyId, 'encryption_context = { team = "a" }'));
  await here.apply({ replace: [ADDRESS] });
  assert.deepEqual(metadataOf(here).encryption_context, { team: 'a' });
  here.write(files(key.KeyId));
  assert.equal(await codeIn(here), SECRET);
  here.write(files('alias/missing'));
  assert.match(await failure(here.plan()), /key_provider.aws_kms.k: NotFoundException/);
});

test('openbao on Vault, whose key is then rotated, and then replaced', needsLab(), async (t) => {
  const vault = await startVault();
  t.after(vault.stop);
  await vault.api('POST', 'sys/mounts/keys', { type: 'transit' });
  await vault.api('POST', 'keys/keys/state', {});
  await vault.api('POST', 'keys/keys/next', {});
  const settings = (name) => `address = "${vault.url}"\n key_name = "${name}"\n transit_engine_path = "/keys"`;
  const here = await takeTurns(t, keyedBy('openbao', settings('state')), { VAULT_TOKEN: vault.env.VAULT_TOKEN });
  await vault.api('POST', 'keys/keys/state/rotate', {});
  assert.equal(await codeIn(here), SECRET);

  here.write(keyedBy('openbao', `${settings('state')}\n token = "expired-token"`));
  const refusal = await failure(codeIn(here));
  assert.match(refusal, /status 403: .*permission denied/);
  assert.doesNotMatch(refusal, /expired-token/);

  // The server refuses the new key for the old metadata, and that must not keep the fallback from being tried.
  const pair = (name) =>
    `key_provider "openbao" "${name}" {\n${settings(name)}\n encrypted_metadata_alias = "key_provider.openbao.k"\n}\nmethod "aes_gcm" "${name}" { keys = key_provider.openbao.${name} }\n`;
  here.write(
    encryption(
      `${pair('state')}${pair('next')}state {\n method = method.aes_gcm.next\n fallback { method = method.aes_gcm.state }\n}`,
    ),
  );
  await here.apply();
  here.write(keyedBy('openbao', settings('next')));
  assert.equal(await codeIn(here), SECRET);
});

test("openbao's token follows only the one redirect of a standby server", async (t) => {
  const tls = certificate();
  const data = { plaintext: Buffer.alloc(32, 1).toString('base64'), ciphertext: 'vault:v1:x' };
  const [active, plain] = [await serve(() => [200, { data }], tls), await serve(() => [200, { data }])];
  const to = (status, url) => (request) => [status, '', { location: url + request.path }];
  const second = await serve(to(307, active.url), tls);
  let answer = to(307, active.url);
  const [standby, plainStandby] = [await serve((each) => answer(each), tls), await serve((each) => answer(each))];
  for (const server of [active, plain, second, standby, plainStandby]) t.after(server.stop);
  const generate = async (more = {}, address = standby.url) => {
    const context = { dir: '.', env: { BAO_CACERT_BYTES: tls.cert, ...more } };
    return (await openbao.open({ key_name: 'k', address, token: 'hunter' }, context)).generate();
  };

  for (const [redirect, reason, env] of [
    [to(307, second.url), /redirects again/],
    [to(307, active.url), /BAO_DISABLE_REDIRECTS/, { VAULT_DISABLE_REDIRECTS: 'true' }],
    [to(307, plain.url), /not encrypted/],
    [to(308, active.url), /standby/],
    [() => [307, '', { location: `${active.url}/sign-in` }], /standby/],
  ]) {
    answer = redirect;
    await assert.rejects(generate(env), reason);
  }
  assert.deepEqual([active.seen, plain.seen], [[], []]);

  answer = to(307, active.url);
  for (const { url } of [standby, plainStandby]) assert.equal((await generate({}, url)).key.length, 32);
  assert.equal(active.seen[0].headers['x-vault-token'], 'hunter');
});

test('openbao stores its associated data with the key, and gcp_kms sends its own with each call', async (t) => {
  const key = Buffer.alloc(32, 1).toString('base64');
  const server = await serve(() => [
    200,
    { data: { plaintext: key, ciphertext: 'x' }, plaintext: key, ciphertext: key },
  ]);
  t.after(server.stop);
  const bao = (more) => openbao.open({ key_name: 'k', address: server.url, ...more }, { env: {} });
  await bao({}).recover((await bao({ associated_data: 'YQ==' }).generate()).meta);
  assert.throws(() => bao({ associated_data: 'a b' }), /"associated_data" must be in base64/);
  const settings = {
    access_token: 'x',
    kms_encryption_key: 'k',
    key_length: 32,
    additional_authenticated_data: 'Yg==',
  };
  const google = await connectToGoogle(settings, { env: {} }, server.url);
  await google.recover((await google.generate()).meta);
  const sent = server.seen.map(({ body }) => JSON.parse(body));
  assert.deepEqual(
    sent.map((each) => each.associated_data ?? each.additionalAuthenticatedData),
    ['YQ==', 'YQ==', 'Yg==', 'Yg=='],
  );
});

test('azure_vault on an imitation, which decrypts only with the version that encrypted', async (t) => {
  const [tls, pair] = [certificate(), generateKeyPairSync('rsa', { modulusLength: 2048 })];
  const oaep = (key) => ({ key, padding: constants.RSA_PKCS1_OAEP_PADDING, oaepHash: 'sha256' });
  const vault = await serve(({ url, headers, body }) => {
    if (url.pathname === '/token') return [200, { access_token: 'signed-in', expires_on: 4e9 }];
    if (headers.authorization !== 'Bearer signed-in') return [401];
    const { alg, value } = JSON.parse(body);
    if (alg !== 'RSA-OAEP-256' || /[+/=]/.test(value)) return [400];
    const [kid, bytes] = [`${vault.url}/keys/state/v1`, Buffer.from(value, 'base64url')];
    if (url.pathname === '/keys/state/encrypt')
      return [200, { kid, value: publicEncrypt(oaep(pair.publicKey), bytes).toString('base64url') }];
    if (url.pathname !== '/keys/state/v1/decrypt') return [404, { error: { code: 'KeyNotFound' } }];
    return [200, { kid, value: privateDecrypt(oaep(pair.privateKey), bytes).toString('base64url') }];
  }, tls);
  t.after(vault.stop);
  const files = (name) =>
    keyedBy(
      'azure_vault',
      `vault_uri = "${vault.url}"\n vault_key_name = "${name}"\n key_length = 32\n use_msi = true\n msi_endpoint = "${vault.url}/token"`,
    );
  const here = project(t, { 'main.tf': MAIN, ...files('state') }, { SSL_CERT_FILE: tls.path });
  await here.apply();
  assert.equal(await codeIn(here), SECRET);
  assertNothingReadable(here.dir);
  here.write(files('other'));
  assert.match(await failure(codeIn(here)), /KeyNotFound/);
});

test('gcp_kms on an imitation', async (t) => {
  const name = 'projects/p/locations/global/keyRings/r/cryptoKeys/k';
  const reversed = (text) => Buffer.from(text, 'base64').reverse().toString('base64');
  const kms = await serve(({ path, headers, body }) => {
    if (headers.authorization !== 'Bearer let-me-in')
      return [403, { error: { code: 403, status: 'PERMISSION_DENIED' } }];
    const { plaintext, ciphertext } = JSON.parse(body);
    if (path === `/v1/${name}:encrypt`) return [200, { ciphertext: reversed(plaintext) }];
    return path === `/v1/${name}:decrypt` ? [200, { plaintext: reversed(ciphertext) }] : [404];
  });
  t.after(kms.stop);
  const connect = (token) =>
    connectToGoogle({ access_token: token, kms_encryption_key: name, key_length: 24 }, { env: {} }, kms.url);
  const { key, meta } = await (await connect('let-me-in')).generate();
  assert.deepEqual([key.length, meta], [24, { ciphertext: reversed(key.toString('base64')) }]);
  assert.deepEqual(await (await connect('let-me-in')).recover(meta), key);
  assert.match(await failure((await connect('other')).recover(meta)), /403 \(PERMISSION_DENIED\)/);
});

test('a mistake in the block is named by plan', async (t) => {
  const here = project(t, { 'main.tf': MAIN });
  const loop = 'key_provider "pbkdf2" "b" { chain = key_provider.pbkdf2.k }';
  const twin = `key_provider "pbkdf2" "b" {\n${PASSPHRASE}\n${QUICK}\n encrypted_metadata_alias = "key_provider.pbkdf2.k"\n}`;
  for (const [files, message] of [
    [keyedBy('pbkdf2', 'passphrase = "short"'), /key_provider.pbkdf2.k: "passphrase" must be at least 16 bytes/],
    [keyedBy('pbkdf2', ''), /either "passphrase" or "chain"/],
    [keyedBy('pbkdf2', `${PASSPHRASE}\n iterations = 1000`), /"iterations" must be from 200000/],
    [keyedBy('pbkdf2', `${PASSPHRASE}\n${QUICK}\n key_length = 20`), /key of 16, 24 or 32 bytes/],
    [keyedBy('pbkdf2', 'pasphrase = "x"'), /Did you mean "passphrase"/],
    [keyedBy('pbkdf2', `passphrase = ${ADDRESS}.id`), /only variables and locals/],
    [keyedBy('pbkdf2', 'passphrase = uuid()'), /not known early enough/],
    [keyedBy('pbkdf2', 'chain = key_provider.pbkdf2.b'), /undeclared key_provider/],
    [keyedBy('pbkdf2', 'chain = key_provider.pbkdf2.b', loop), /pbkdf2.k needs key_provider.pbkdf2.b needs/],
    [keyedBy('pbkdf2', 'chain = key_provider.pbkdf2.b', twin), /Duplicate metadata key/],
    [keyedBy('pbkdf2', '', 'key_provider "pbkdf2" "k" {}'), /Duplicate key_provider/],
    [keyedBy('pbkdf', ''), /Unknown key_provider type/],
    [keyedBy('external', 'command = ["./missing"]'), /could not run \(ENOENT\)/],
    [keyedBy('external', `command = ${node('-p', '"the key"')}`), /must first print/],
    [keyedBy('gcp_kms', 'key_length = 32'), /"kms_encryption_key" is required/],
    [
      keyedBy('gcp_kms', 'kms_encryption_key = "k"\n key_length = 32\n credentials = "{"'),
      /k: "credentials" must be a key in JSON/,
    ],
    [encryption('state { method = method.aes_gcm.m }'), /undeclared method/],
    [encryption('method "rot13" "m" {}\nstate { method = method.rot13.m }'), /Unknown encryption method type/],
  ]) {
    here.write(files);
    assert.match(await failure(here.plan()), message);
  }
});

test('an error does not quote a passphrase in TF_ENCRYPTION', async (t) => {
  const rest = '\nmethod "aes_gcm" "m" { keys = key_provider.pbkdf2.k }\nstate { method = method.aes_gcm.m }';
  for (const end of ['', ' }']) {
    const env = { TF_ENCRYPTION: `key_provider "pbkdf2" "k" { passphrase = "hunter2"${end}${rest}` };
    const { stderr } = await project(t, { 'main.tf': MAIN }, env).ordo.try('plan');
    assert.match(stderr, /on TF_ENCRYPTION line 1/);
    assert.doesNotMatch(stderr, /hunter2/);
  }
});
