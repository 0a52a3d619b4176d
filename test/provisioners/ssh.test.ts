import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import ssh2 from 'ssh2';
import { privateKeyFrom } from '../../src/provisioners/ssh/keys.js';
import { folder, until } from '../support/folder.js';
import { needs } from '../support/lab.js';
import { freePort, LOOPBACK, startServer } from '../support/services.js';
import { provision } from './support.js';

const SSHD = '/usr/sbin/sshd';
const sshd = needs('sshd', existsSync(SSHD), 'install openssh-server');

const pkcs8 = (type, options) => generateKeyPairSync(type, options).privateKey.export({ format: 'pem', type: 'pkcs8' });

/** A real OpenSSH server that serves this user from a scratch folder. It starts when `start` is called. */
async function host(t) {
  const place = folder(t);
  const path = (name) => join(place.dir, name);
  for (const [name, type] of [
    ['host', 'ed25519'],
    ['second-host', 'ecdsa'],
    ['user', 'ed25519'],
    ['stranger', 'ed25519'],
  ]) {
    execFileSync('ssh-keygen', ['-q', '-N', '', '-t', type, '-f', path(name)]);
  }
  const port = await freePort();
  const settings = [
    `ListenAddress ${LOOPBACK}:${port}`,
    `HostKey ${path('host')}`,
    `HostKey ${path('second-host')}`,
    `AuthorizedKeysFile ${path('user.pub')} ${path('more.pub')}`,
    ...[
      'PidFile none',
      'StrictModes no',
      'UsePAM no',
      'PasswordAuthentication no',
      'MaxAuthTries 2',
      'LogLevel VERBOSE',
    ],
  ];
  place.write({ sshd_config: settings.join('\n') });
  // Run by root, it insists on this folder.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const login = {
    host: LOOPBACK,
    port,
    user: userInfo().username,
    private_key: place.read('user'),
    script_path: path('script %RAND%.sh'),
    timeout: '20s',
  };
  return {
    ...place,
    path,
    port,
    start: async () => t.after(await startServer(SSHD, ['-D', '-e', '-f', path('sshd_config')], port)),
    run: (name, config, connection = {}, options = {}) =>
      provision(name, config, { dir: place.dir, connection: { ...login, ...connection }, ...options }),
  };
}

async function runningHost(t) {
  const machine = await host(t);
  await machine.start();
  return machine;
}

test('remote-exec waits for the host, runs scripts on a terminal, and blanks them', sshd, async (t) => {
  const machine = await host(t);
  const lines = [];
  const running = machine.run('remote-exec', { inline: ['a=1', 'test -t 1 && echo "$a" >&2'] }, {}, { lines });
  await until(() => lines.includes('Not connected yet: ECONNREFUSED'));
  await machine.start();
  assert.deepEqual((await running).slice(-2), ['Connected!', '1']);
  assert.deepEqual(
    readdirSync(machine.dir)
      .filter((name) => /^script \d+\.sh$/.test(name))
      .map(machine.read),
    [''],
  );

  machine.write({ one: '#!/bin/bash\necho ${BASH_VERSION:+bash}', two: 'exit 4', three: 'echo unreached' });
  await assert.rejects(
    machine.run('remote-exec', { scripts: ['one', 'two', 'three'] }, {}, { lines }),
    /exited with status 4/,
  );
  assert.equal(lines.at(-1), 'bash');
});

test('file copies text, files and folders', sshd, async (t) => {
  const machine = await runningHost(t);
  const big = 'x'.repeat(5_000_000);
  machine.write({ 'site/a': big, 'site/deep/empty': '', 'out/keep': '' });
  await machine.run('file', { content: 'é', destination: machine.path("out/it's; $HOME") });
  await machine.run('file', { source: 'site/a', destination: machine.path('out/copy') });
  await machine.run('file', { source: 'site', destination: machine.path('out') });
  await machine.run('file', { source: 'site/', destination: machine.path('out') });
  const all = [
    'a',
    'copy',
    'deep',
    'deep/empty',
    "it's; $HOME",
    'keep',
    'site',
    'site/a',
    'site/deep',
    'site/deep/empty',
  ];
  assert.deepEqual(readdirSync(machine.path('out'), { recursive: true }).sort(), all);
  assert.ok(machine.read('out/copy') === big && machine.read("out/it's; $HOME") === 'é');
  await assert.rejects(
    machine.run('file', { content: '', destination: machine.path('none/x') }),
    /No such file or directory/,
  );
  await assert.rejects(machine.run('file', { source: 'none', destination: 'x' }), /does not exist/);
});

test("ordo provisions through a resource's connection block, on create and on destroy", sshd, async (t) => {
  const machine = await runningHost(t);
  machine.write({
    'main.tf': `resource "terraform_data" "machine" {
      input = { key = file("user"), dir = abspath(".") }
      connection {
        host        = "${LOOPBACK}"
        port        = ${machine.port}
        user        = "${userInfo().username}"
        private_key = self.input.key
        script_path = "\${self.input.dir}/script.sh"
      }
      provisioner "file" {
        content     = self.id
        destination = "\${self.input.dir}/id"
      }
      provisioner "remote-exec" {
        when   = destroy
        inline = ["echo farewell $(cat \${self.input.dir}/id)"]
      }
    }`,
  });
  await machine.ordo('apply', '-auto-approve');
  const { stdout } = await machine.ordo('destroy', '-auto-approve');
  assert.ok(stdout.includes(`terraform_data.machine (remote-exec): farewell ${machine.read('id')}`), stdout);
});

test('host keys are checked, at the bastion and behind it, through a proxy', sshd, async (t) => {
  const [machine, bastion] = await Promise.all([runningHost(t), runningHost(t)]);
  const asked = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push([request.url, request.headers['proxy-authorization']]);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(bastion.port, LOOPBACK).on('error', () => {}))
      .pipe(socket);
  });
  await once(proxy.listen(0, LOOPBACK), 'listening');
  t.after(() => proxy.close());
  const route = {
    host_key: machine.read('second-host.pub'),
    ...{
      bastion_host: LOOPBACK,
      bastion_port: bastion.port,
      bastion_private_key: bastion.read('user'),
      bastion_host_key: bastion.read('host.pub'),
    },
    ...{ proxy_host: LOOPBACK, proxy_port: proxy.address().port, proxy_user_name: 'a', proxy_user_password: 'b' },
  };
  const echo = (more) => machine.run('remote-exec', { inline: ['echo hi'] }, { ...route, ...more });
  assert.equal((await echo()).at(-1), 'hi');
  assert.deepEqual(asked, [[`${LOOPBACK}:${bastion.port}`, 'Basic YTpi']]);
  const wrong = machine.read('stranger.pub');
  await assert.rejects(echo({ host_key: wrong, timeout: '0s' }), /last error: Host denied/);
  await assert.rejects(echo({ bastion_host_key: wrong, timeout: '0s' }), /at the bastion: Host denied/);
});

test('keys in PKCS #8 log in, and so does the agent, which is forwarded', sshd, async (t) => {
  const machine = await runningHost(t);
  for (const private_key of [
    pkcs8('ed25519'),
    pkcs8('rsa', { modulusLength: 2048 }),
    pkcs8('ec', { namedCurve: 'P-256' }),
  ]) {
    const key = privateKeyFrom(private_key);
    machine.write({ 'more.pub': `${key.type} ${key.getPublicSSH().toString('base64')}` });
    await machine.run('file', { content: '', destination: machine.path('x') }, { private_key });
  }

  const env = { SSH_AUTH_SOCK: machine.path('agent') };
  t.after(await startServer('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], () => existsSync(env.SSH_AUTH_SOCK)));
  // The server gives up after two keys, so only agent_identity gets to the third.
  execFileSync('ssh-add', ['-q', ...['stranger', 'host', 'user'].map(machine.path)], {
    env: { ...process.env, ...env },
  });
  const viaAgent = { private_key: null, agent_identity: 'user' };
  assert.equal(
    (await machine.run('remote-exec', { inline: ['ssh-add -l | wc -l'] }, viaAgent, { env })).at(-1).trim(),
    '3',
  );
});

test('a password logs in', async (t) => {
  // OpenSSH takes only the passwords of real accounts, so the library's own server stands in.
  const hostKeys = [
    generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'pem', type: 'sec1' }),
  ];
  const server = new ssh2.Server({ hostKeys }, (client) => {
    client
      .on('error', () => {})
      .on('authentication', (attempt) => (attempt.password === 'pw' ? attempt.accept() : attempt.reject()));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  t.after(() => server.close());
  const lines = [];
  const connection = { host: LOOPBACK, port: server.address().port, password: 'pw', timeout: '20s' };
  await assert.rejects(
    provision('file', { content: '', destination: 'x' }, { dir: '.', connection, lines }),
    /Channel open failure/,
  );
  assert.equal(lines.at(-1), 'Connected!');
});

test('an interrupt or a lost connection ends a script', sshd, async (t) => {
  const machine = await runningHost(t);
  const [lines, control] = [[], new AbortController()];
  const running = machine.run(
    'remote-exec',
    { inline: ['echo started', 'sleep 100'] },
    {},
    { lines, signal: control.signal },
  );
  await until(() => lines.includes('started'));
  control.abort();
  await assert.rejects(running, /interrupted/);
  await assert.rejects(
    machine.run('remote-exec', { inline: ['kill -9 $PPID'] }),
    /error executing|connection was lost/,
  );
});

test('what cannot work is refused, and a sensitive host is not named', async () => {
  const reachable = { host: LOOPBACK, port: await freePort(), timeout: '0s' };
  const run = (connection, options) =>
    provision('remote-exec', { inline: ['true'] }, { dir: '.', connection, ...options });
  await assert.rejects(run(undefined), /Missing connection/);
  await assert.rejects(run({ ...reachable, type: 'winrm' }), /no WinRM client/);
  await assert.rejects(run({ ...reachable, certificate: 'x' }), /SSH certificate/);
  await assert.rejects(run({ ...reachable, private_key: '~/.ssh/id_rsa' }), /not its path/);
  await assert.rejects(run({ ...reachable, port: 70000 }), /"port" must be/);
  const lines = [];
  const failure = await run(reachable, { secret: ['host'], lines }).catch(String);
  assert.match(failure, /ECONNREFUSED/);
  assert.ok(!`${failure}${lines}`.includes(LOOPBACK));
});
