// Lets `npm test`, `npm run demo` and the like be the first command in a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a command in the project's root, and ends this process if it fails. */
export function run(command, args, options) {
  const { status } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function npm(...args) {
  run('npm', [...args, '--no-audit', '--no-fund'], { shell: process.platform === 'win32' });
}

export function installDependencies() {
  if (existsSync(new URL('../node_modules/esbuild', import.meta.url))) return;
  // Under `npm install --global` or `npm pack --dry-run`, those flags are in the environment.
  npm('ci', '--global=false', '--dry-run=false', '--include=dev', '--ignore-scripts');
}

export function build() {
  run(process.execPath, ['scripts/build.js']);
}
