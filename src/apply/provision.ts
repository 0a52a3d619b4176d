import type { ProvisionerBlock } from '../config/index.js';
import { DiagnosticError, diagnosticsOf } from '../diag/index.js';
import { type ModuleInstance, type Symbols, withSelf } from '../eval/index.js';
import type { Value } from '../value/index.js';
import type { Task } from './session.js';

async function runOne(task: Task, module: ModuleInstance, symbols: Symbols, block: ProvisionerBlock): Promise<void> {
  const { engine } = task;
  const { findProvisioner, CONNECTION_SCHEMA } = await import('../provisioners/index.js');
  const provisioner = findProvisioner(block.type)!;
  const config = await module.decode(block.body, provisioner.schema, symbols);
  const connection = block.connection && (await module.decode(block.connection, CONNECTION_SCHEMA, symbols));
  const about = { ...task.info(), provisioner: block.type };
  const output = (line: string): void => engine.emit({ ...about, type: 'provision-output', line });
  engine.emit({ ...about, type: 'provision-start' });
  try {
    await provisioner.run({ config, connection, dir: engine.dir, env: engine.env, output });
    engine.emit({ ...about, type: 'provision-end' });
  } catch (caught) {
    const failures = diagnosticsOf(caught).map((failure) => ({
      ...failure,
      range: block.range,
      address: task.object.address,
    }));
    engine.emit({ ...about, type: 'provision-failed' });
    if (!block.continueOnFailure) throw new DiagnosticError(failures);
    for (const failure of failures) task.log.warn(failure);
  }
}

export async function provision(
  task: Task,
  blocks: readonly ProvisionerBlock[],
  module: ModuleInstance,
  symbols: Symbols,
  self: Value,
): Promise<void> {
  for (const block of blocks) await runOne(task, module, withSelf(symbols, self), block);
}
