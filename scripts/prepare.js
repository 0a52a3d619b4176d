// npm runs this before it packs, links or installs ordo from git. It builds dist/ with the type declarations.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build, npm, root, run } from './setup.js';

const { env } = process;
const isGlobal = env.npm_config_global === 'true';
const isHere = (path) => path !== undefined && realpathSync(path) === realpathSync(root);

function buildWithTypes() {
  build();
  run(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json']);
}

/**
 * To prepare a git dependency, npm runs `npm install` in a temporary clone. Under `--global` that inherits the flag:
 * it puts a link to the clone in place of the package being installed, and the link dangles once the clone is gone.
 */
function strayLink() {
  if (!isGlobal || !env._PACOTE_NO_PREPARE_) return undefined;
  const place = join(env.npm_config_global_prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'ordo');
  return lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() && isHere(place) ? place : undefined;
}

const link = strayLink();
if (link) {
  unlinkSync(link);
  mkdirSync(link);
  buildWithTypes();
  // The link displaced the dependencies that were unpacked already. This brings them back.
  npm('install', '--global', '--install-links', '--ignore-scripts', '.');
} else if (isGlobal || !['ci', 'install'].includes(env.npm_command) || !isHere(env.npm_config_local_prefix)) {
  // That is, unless npm is only fetching this checkout's dependencies.
  buildWithTypes();
}
