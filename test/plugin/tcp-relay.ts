// Makes a real plugin appear on a TCP port, as it would on Windows. The bytes, TLS included, pass through untouched.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const plugin = spawn(process.argv[2], { stdio: ['ignore', 'pipe', 'inherit'] }).on('exit', () => process.exit());
const [line] = await once(plugin.stdout, 'data');
const [core, version, , path, ...rest] = String(line).trim().split('|');
// Without a certificate ordo kills this process, and would not reach the plugin behind it.
if (!process.env.PLUGIN_CLIENT_CERT) plugin.removeAllListeners('exit').kill('SIGKILL');
const relay = createServer((socket) =>
  socket
    .on('error', () => {})
    .pipe(connect(path).on('error', () => {}))
    .pipe(socket),
);
await once(relay.listen(0, '127.0.0.1'), 'listening');
console.log([core, version, 'tcp', `127.0.0.1:${relay.address().port}`, ...rest].join('|'));
