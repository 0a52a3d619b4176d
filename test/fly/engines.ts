// A folder in which ordo, and the peers with ordo's provider as a plugin, run against a simulator in real time.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { REAL_CLOCK } from '../../src/providers/fly/clock.js';
import { folder } from '../support/folder.js';
import { lab, root } from '../support/lab.js';
import { cloud } from './support.js';

const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;

export const DATABASE = readFileSync(join(root, 'examples/fly-volume/main.tf'), 'utf8').replace('example-db', 'db');

/** The way to replace a volume that users of fly-apps/fly found. */
export const WORKAROUND = `${DATABASE.replace('  mounts', '  lifecycle { replace_triggered_by = [time_sleep.db] }\n$&')}
resource "time_sleep" "db" {
  destroy_duration = "300ms"
  lifecycle { replace_triggered_by = [fly_volume.db] }
}`;

/** The lines that install the plugin are those of docs/fly.md. */
function installPlugin(dir) {
  for (const host of ['registry.opentofu.org', 'registry.terraform.io']) {
    for (const release of ['fly-apps/fly/0.0.23', 'andrewbaxter/fly/0.1.18']) {
      const into = join(dir, 'mirror', host, release, PLATFORM);
      mkdirSync(into, { recursive: true });
      symlinkSync(join(root, 'dist/terraform-provider-fly.js'), join(into, 'terraform-provider-fly'));
    }
  }
  const mirrors = [join(dir, 'mirror'), join(lab, 'plugins')].map(
    (path) => `  filesystem_mirror { path = "${path}" }\n`,
  );
  return { 'cli.tfrc': `provider_installation {\n${mirrors.join('')}}\n` };
}

export function folderOn(t, fly, engine, files) {
  const env = { ...fly.env };
  const here = folder(t, files, env);
  if (engine !== 'ordo') {
    here.write(installPlugin(here.dir));
    env.TF_CLI_CONFIG_FILE = join(here.dir, 'cli.tfrc');
  }
  return here;
}

export async function project(t, engine, files, settings = {}) {
  const fly = await cloud(t, {
    clock: REAL_CLOCK,
    lagMs: 300,
    bootMs: 10,
    stepMs: 10,
    copyMs: 50,
    newAppMs: 0,
    ...settings,
  });
  const here = folderOn(t, fly, engine, files);
  const run = here[engine];

  /** One apply must leave one machine on one volume, and nothing more to do. */
  async function apply(...args) {
    const { stdout, stderr } = await run('apply', '-auto-approve', '-no-color', ...args);
    await run('plan', '-detailed-exitcode', ...args.filter((arg) => arg.startsWith('-var')));
    const [volumes, machines] = [await fly.live('volumes'), await fly.live('machines')];
    assert.deepEqual(
      machines.map(({ config }) => config.mounts[0].volume),
      volumes.map(({ id }) => id),
    );
    assert.equal(volumes.length, 1);
    return { text: stdout + stderr, volume: volumes[0].id, machine: machines[0].id };
  }
  return { ...here, fly, run, apply };
}

/** The creates and deletes of volumes, machines and apps that took effect, in order. */
export function changesIn(requests) {
  return requests.flatMap((line) => {
    const [, method, kind] =
      /^(POST|DELETE) \S*\/(apps|volumes|machines)(?:\/[\w-]+)?(?:\?\S*)? 2\d\d$/.exec(line) ?? [];
    return method ? [`${method === 'POST' ? 'create' : 'delete'} ${kind.slice(0, -1)}`] : [];
  });
}

/** Makes, through the API alone, what the state files in states/ describe, and fills in the ids. */
export async function takeOver(t, engine, source) {
  const fixture = (name) => readFileSync(new URL(`states/${name}`, import.meta.url), 'utf8');
  const here = await project(t, engine, { 'main.tf': fixture('main.tf').replace('$SOURCE', source) }, { stepMs: 0 });
  const post = async (path, body) => (await here.fly.api('POST', path, body)).json;
  await post('/v1/apps', { name: 'db', org_slug: 'personal' });
  const volume = await post('/volumes', { name: 'data', region: 'ams', size_gb: 2 });
  const services = [
    { protocol: 'tcp', internal_port: 6379, ports: [{ port: 443, handlers: ['tls'] }, { port: 6379 }] },
  ];
  const config = { image: 'redis:7', mounts: [{ volume: volume.id, path: '/data' }], services };
  const machine = await post('/machines', { name: 'quiet-sun-1234', region: 'ams', config });
  const values = {
    VOLUME: volume.id,
    MACHINE: machine.id,
    PRIVATE_IP: machine.private_ip,
    ADDRESS: (await post('/ip_assignments', { type: 'v4' })).ip,
    TARGET: (await post('/certificates/acme', { hostname: 'db.example.com' })).dns_requirements.acme_challenge.target,
  };
  const state = fixture(`${source.split('/')[0]}.json`).replace(/\$([A-Z_]+)/g, (_, name) => values[name]);
  here.write({ 'terraform.tfstate': state });
  return { ...here, volume: volume.id, machine: machine.id };
}
