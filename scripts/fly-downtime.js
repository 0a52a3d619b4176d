// Measures how long no machine runs while a mounted volume is replaced, with Fly's real lag of a minute.
// The arguments go to the simulator. The workaround needs hashicorp/time, which `init` installs.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastDowntime, run, scratchCopy, startSimulator } from '../examples/rehearsal.js';
import { build, root } from './setup.js';

const ordo = [process.execPath, join(root, 'dist/ordo.js')];

function withWorkaround(text) {
  return `${text.replace('  mounts', '  lifecycle { replace_triggered_by = [time_sleep.db] }\n$&')}
resource "time_sleep" "db" {
  destroy_duration = "60s"
  lifecycle { replace_triggered_by = [fly_volume.db] }
}
`;
}

async function measure(name, edit, ...flags) {
  const simulator = await startSimulator(ordo, '-lag=60s', ...process.argv.slice(2));
  const cwd = scratchCopy('fly-volume');
  const options = { cwd, env: { ...simulator, TF_CLI_CONFIG_FILE: process.env.TF_CLI_CONFIG_FILE } };
  writeFileSync(join(cwd, 'main.tf'), edit(readFileSync(join(cwd, 'main.tf'), 'utf8')));
  await run([...ordo, 'init'], options);
  await run([...ordo, 'apply', '-auto-approve'], options);
  const start = performance.now();
  await run([...ordo, 'apply', '-auto-approve', '-replace=fly_volume.db', ...flags], options);
  const seconds = (performance.now() - start) / 1000;
  return `${name.padEnd(28)} down ${(await lastDowntime(simulator)).toFixed(1)} s, apply ${seconds.toFixed(1)} s`;
}

build();
const unchanged = (text) => text;
const lines = await Promise.all([
  measure('rules', unchanged),
  measure('-rules=off', unchanged, '-rules=off'),
  measure('time_sleep, -rules=off', withWorkaround, '-rules=off'),
  measure('time_sleep, rules', withWorkaround),
]);
console.log(lines.join('\n'));
