// Real servers from the lab, on loopback. Each gives the environment that points a tool at it, and `stop`.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from './folder.js';
import { labEnv, labTool } from './lab.js';

export const LOOPBACK = '127.0.0.1';

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, LOOPBACK), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

function accepts(port) {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}

/** Runs a server until `ready()` holds, and returns the function that stops it. It also ends with the test process. */
export async function startServer(command, args, ready, { stopSignal = 'SIGKILL', ...options } = {}) {
  const server = spawn(command, args, { env: labEnv, stdio: ['ignore', 'ignore', 'pipe'], ...options });
  let log = '';
  server.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const kill = () => server.kill(stopSignal);
  process.once('exit', kill);
  const exited = once(server, 'exit');
  await until(async () => {
    if (server.exitCode !== null) throw new Error(`${command} did not start:\n${log}`);
    return typeof ready === 'number' ? accepts(ready) : ready(log);
  }, command);
  return async () => {
    process.off('exit', kill);
    kill();
    await exited;
    server.stderr.destroy();
  };
}

/** An imitation of AWS. `reset` empties it. */
export async function startMoto() {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const stop = await startServer(labTool('moto_server'), ['--host', LOOPBACK, '--port', `${port}`], port);
  const env = {
    AWS_ENDPOINT_URL: url,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'testing',
    AWS_SECRET_ACCESS_KEY: 'testing',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CA_BUNDLE: '',
    // Some services put a prefix before the endpoint's host. As a proxy, moto gets those requests too.
    HTTP_PROXY: url,
  };
  return { url, env, stop, reset: () => fetch(`${url}/moto-api/reset`, { method: 'POST' }) };
}

/** A fresh PostgreSQL that trusts the user `postgres`. `sql` returns rows as lines, with `|` between columns. */
export async function startPostgres() {
  const [port, dir] = [await freePort(), mkdtempSync(join(tmpdir(), 'ordo-postgres-'))];
  // It will not run as root.
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (nobody.uid) chownSync(dir, nobody.uid, nobody.gid);
  const options = { ...nobody, cwd: dir };
  execFileSync(labTool('initdb'), ['--pgdata', dir, '--username=postgres', '--auth=trust', '--no-sync'], {
    ...options,
    stdio: 'pipe',
  });
  const settings = [
    `listen_addresses=${LOOPBACK}`,
    `port=${port}`,
    'unix_socket_directories=',
    'fsync=off',
    'lc_messages=C',
  ];
  const stopServer = await startServer(
    labTool('postgres'),
    ['-D', dir, ...settings.flatMap((setting) => ['-c', setting])],
    (log) => log.includes('ready to accept connections'),
    { ...options, stopSignal: 'SIGQUIT' },
  );
  const env = { PGHOST: LOOPBACK, PGPORT: `${port}`, PGUSER: 'postgres', PGSSLMODE: 'disable' };
  return {
    url: `postgres://postgres@${LOOPBACK}:${port}/postgres?sslmode=disable`,
    env,
    sql: (query, database = 'postgres') =>
      execFileSync(labTool('psql'), ['-XAtq', '-d', database, '-c', query], {
        env: { ...labEnv, ...env },
        encoding: 'utf8',
      }).trim(),
    async stop() {
      await stopServer();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
