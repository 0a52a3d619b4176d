// Node for Windows under Wine, as scripts/wine.sh installs it.
import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { labEnv, needs } from './lab.js';

const home = process.env.ORDO_TEST_WINE ?? join(tmpdir(), 'ordo-test-wine');
const wineEnv = { WINEPREFIX: join(home, 'prefix'), WINEDEBUG: '-all', WINEDLLOVERRIDES: 'mscoree=;mshtml=' };

export const needsWine = () => needs('Node under Wine', existsSync(join(home, 'ready')), 'run scripts/wine.sh');

export const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;

export const WINDOWS_NODE = windowsPath(join(home, 'node/node.exe'));

let jobs = 0;

/** Starts Windows' Node in `dir`. Its output goes through files, since it cannot use a Unix pipe. */
export function windowsNode(t, dir, args, env = {}) {
  const log = join(dir, `job-${++jobs}.log`);
  const fd = openSync(log, 'a');
  const child = spawn('wine', [WINDOWS_NODE, ...args], {
    cwd: dir,
    env: { ...labEnv, ...wineEnv, ...env },
    stdio: ['ignore', fd, fd],
  });
  closeSync(fd);
  t.after(() => child.kill('SIGKILL'));
  const output = () => (existsSync(log) ? readFileSync(log, 'utf8') : '');
  const done = new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', (status) => resolve({ status, output: output() }));
  });
  return { child, output, done };
}
