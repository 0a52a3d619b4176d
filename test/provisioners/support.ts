import { CONNECTION_SCHEMA, findProvisioner } from '../../src/provisioners/index.js';
import { applyMarks, SENSITIVE } from '../../src/value/index.js';
import { configOf } from '../plugin/support.js';

/** Runs a provisioner and gives its lines. `secret` names the arguments that are sensitive. */
export async function provision(name, config, { connection, secret = [], lines = [], env = {}, ...options }) {
  const provisioner = findProvisioner(name);
  const marked = (value) =>
    applyMarks(
      value,
      secret.map((argument) => ({ path: [argument], marks: SENSITIVE })),
    );
  await provisioner.run({
    config: marked(configOf(provisioner.schema, config)),
    connection: connection && marked(configOf(CONNECTION_SCHEMA, connection)),
    env: { PATH: process.env.PATH, ...env },
    output: (line) => lines.push(line),
    ...options,
  });
  return lines;
}
