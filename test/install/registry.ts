// A registry of providers and modules on loopback, with real TLS and real signatures.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import * as pgp from 'openpgp';
import { PLATFORM } from '../../src/install/platform.js';
import { folder } from '../support/folder.js';
import { needs } from '../support/lab.js';

export { PLATFORM };
export const LOCK = '.terraform.lock.hcl';
export const OTHER_PLATFORM = 'freebsd_arm';
/** A name that no DNS knows, for the tests of proxies and `host` blocks. */
export const FAR_HOST = 'registry.example.test';

export const needsOpenssl = () => needs('openssl', spawnSync('openssl', ['version']).status === 0, 'install OpenSSL');
export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export const zipOf = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), {
    mtime: '2020-01-01',
  });

export async function signingKey(options = {}) {
  const key = { userIDs: [{ name: 'Author' }], type: 'rsa', rsaBits: 2048, subkeys: [], format: 'object', ...options };
  return (await pgp.generateKey(key)).privateKey;
}

export async function sign(text, key, date) {
  const message = await pgp.createMessage({ binary: Buffer.from(text) });
  return pgp.sign({ message, signingKeys: key, detached: true, format: 'binary', date });
}

function certificate() {
  const dir = mkdtempSync(join(tmpdir(), 'ordo-cert-'));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
  const names = `subjectAltName=IP:127.0.0.1,DNS:${FAR_HOST}`;
  execFileSync('openssl', [...request.split(' '), '-addext', names], { cwd: dir, stdio: 'ignore' });
  const pair = { key: readFileSync(join(dir, 'key')), cert: readFileSync(join(dir, 'cert')) };
  rmSync(dir, { recursive: true });
  return pair;
}

let [tls, authorKey] = [];

/** `routes` maps a path to bytes, text, JSON, or a function that answers. Tests change it freely. */
export async function startRegistry(t) {
  tls ??= certificate();
  authorKey ??= await signingKey();
  const routes = new Map();
  const requests = [];
  const server = createServer(tls, (request, response) => {
    const path = request.url.split('?')[0];
    requests.push({ path, url: request.url, authorization: request.headers.authorization });
    const route = routes.get(path);
    if (typeof route === 'function') route(request, response);
    else if (route === undefined) response.writeHead(404).end();
    else if (typeof route === 'string' || route instanceof Uint8Array) response.end(route);
    else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(route));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  const [host, url] = [`127.0.0.1:${port}`, `https://127.0.0.1:${port}`];
  routes.set('/.well-known/terraform.json', { 'providers.v1': '/providers/', 'modules.v1': '/modules/' });

  /** `base` is `providers` for the host itself and for OpenTofu's registry, and `hashicorp` for Terraform's. */
  async function addProvider(name, version, { base = 'providers', key = authorKey, signedAt, build = '' } = {}) {
    const type = name.split('/')[1];
    const files = `/files/${base}/${name}/${version}`;
    const zips = [PLATFORM, OTHER_PLATFORM].map((platform) => ({
      platform,
      filename: `terraform-provider-${type}_${version}_${platform}.zip`,
      bytes: zipOf({
        [`terraform-provider-${type}_v${version}`]: `${platform} ${version}${build}`,
        'docs/LICENSE': 'MIT',
      }),
    }));
    const sums = zips.map(({ filename, bytes }) => `${sha256(bytes)}  ${filename}\n`).join('');
    routes.set(`${files}/sums`, sums).set(`${files}/sums.sig`, await sign(sums, key, signedAt));
    const platforms = zips.map(({ platform, filename, bytes }) => {
      const [os, arch] = platform.split('_');
      routes.set(`${files}/${platform}.zip`, bytes).set(`/${base}/${name}/${version}/download/${os}/${arch}`, {
        ...{
          protocols: ['5.0'],
          os,
          arch,
          filename,
          shasum: sha256(bytes),
          download_url: `${url}${files}/${platform}.zip`,
        },
        ...{ shasums_url: `${url}${files}/sums`, shasums_signature_url: `${url}${files}/sums.sig` },
        signing_keys: { gpg_public_keys: [{ key_id: key.getKeyID().toHex(), ascii_armor: key.toPublic().armor() }] },
      });
      return { os, arch };
    });
    const list = `/${base}/${name}/versions`;
    routes.set(list, { versions: [...(routes.get(list)?.versions ?? []), { version, protocols: ['5.0'], platforms }] });
    const meta = routes.get(`/${base}/${name}/${version}/download/${PLATFORM.replace('_', '/')}`);
    return { meta, zip: `${files}/${PLATFORM}.zip`, sums: `${files}/sums`, signature: `${files}/sums.sig` };
  }

  function addModule(name, version, location) {
    const list = `/modules/${name}/versions`;
    routes.set(list, { modules: [{ versions: [...(routes.get(list)?.modules[0].versions ?? []), { version }] }] });
    routes.set(`/modules/${name}/${version}/download`, (_, response) => {
      response.writeHead(204, { 'x-terraform-get': location }).end();
    });
  }

  const hostBlock = (name, base) =>
    `host "${name}" {\n services = {\n "providers.v1" = "${url}/${base}/"\n "modules.v1" = "${url}/modules/"\n }\n}\n`;
  // Both public registries lead here, so that nothing can leave this machine.
  const cliConfig = hostBlock('registry.opentofu.org', 'providers') + hostBlock('registry.terraform.io', 'hashicorp');

  /** A folder whose tools trust this registry. `settings` is added to its CLI configuration. */
  function project(files, { settings = '', env = {} } = {}) {
    const own = {};
    const made = folder(t, { ...files, 'cli.tfrc': cliConfig + settings, 'ca.pem': tls.cert }, own);
    const paths = {
      TF_CLI_CONFIG_FILE: 'cli.tfrc',
      SSL_CERT_FILE: 'ca.pem',
      HOME: 'home',
      XDG_CACHE_HOME: 'home/cache',
    };
    for (const [name, path] of Object.entries(paths)) own[name] = join(made.dir, path);
    Object.assign(own, env);
    return made;
  }

  const downloads = () => requests.filter(({ path }) => path.endsWith('.zip')).map(({ path }) => path);
  return { host, port, url, routes, requests, downloads, cliConfig, hostBlock, addProvider, addModule, project };
}

/** A `main.tf` that requires each source, in the version constraint given for it. */
export function requiring(providers) {
  const lines = Object.entries(providers).map(
    ([source, version]) =>
      `${source.split('/').at(-1)} = { source = "${source}"${version && `, version = "${version}"`} }`,
  );
  return { 'main.tf': `terraform {\n required_providers {\n${lines.join('\n')}\n}\n}\n` };
}

/** What the command wrote to standard error, on one line. It must fail, and not as a bug. */
export async function failure(tool, ...args) {
  const { status, stdout, stderr } = await tool.try(...args);
  if (status !== 1 || /\n\s+at .*:\d+:\d+/.test(stderr)) throw new Error(`status ${status}:\n${stdout}${stderr}`);
  return stderr.replace(/[\s│]+/g, ' ');
}
