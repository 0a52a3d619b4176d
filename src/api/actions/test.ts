import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { encodeStored } from '../../backend/index.js';
import { objectsMissing } from '../../backend/rescue.js';
import { homeIfKnown } from '../../base/user-dirs.js';
import type { Config } from '../../config/index.js';
import { codeOf, messageOf, warning } from '../../diag/index.js';
import { builtinFunctions } from '../../lang/index.js';
import { emptyState, formatState, type State } from '../../state/index.js';
import {
  loadTestFiles,
  strayOverrides,
  type TestEvent,
  type TestResult,
  type TestSelection,
} from '../../testing/index.js';
import { runSuite } from '../../testing/suite.js';
import type { Context } from '../wiring/context.js';
import { encryptionOf } from '../wiring/encryption.js';
import { Inputs } from '../wiring/inputs.js';
import { type EngineOptions, engineOf } from '../wiring/plugins.js';
import { killedTests, newTrail } from '../wiring/test-trail.js';
import { automaticInputs, type VariableOptions } from '../wiring/variables.js';

export interface TestOptions extends TestSelection, Pick<VariableOptions, 'variables'>, EngineOptions {
  /** Each `run-end` event then has the run's plan or state. */
  readonly verbose?: boolean;
  /** Abort it if the process must end at once: what exists is saved, and reported in an `abandoned` event. */
  readonly abandon?: AbortSignal;
  readonly onProgress?: (event: TestEvent) => void;
}

type Encoder = (state: State) => string;

/**
 * A test's state may have to be saved at once, so the key is fetched beforehand. Tests often run where there is none, and
 * that must neither stop them nor leave a state in the clear. So the failure counts only if there is something to save.
 */
async function encoderFor(context: Context): Promise<Encoder> {
  try {
    const seal = await (await encryptionOf(context, context.encryptionSource))()?.state()?.sealer();
    return (state) => encodeStored(formatState(state), state, seal);
  } catch (caught) {
    return () => {
      throw caught;
    };
  }
}

/** Never overwrites: an earlier file may be the only record of other objects. */
function rescue({ dir, emit }: Context, state: State, encode: Encoder): string | undefined {
  const whole = { ...state, lineage: randomUUID(), serial: 1 };
  for (let number = 1; ; number++) {
    const name = `errored_test${number === 1 ? '' : `_${number}`}.tfstate`;
    try {
      writeFileSync(join(dir, name), encode(whole), { flag: 'wx', mode: 0o600 });
      return name;
    } catch (caught) {
      if (codeOf(caught) === 'EEXIST') continue;
      // Nothing else records the ids.
      const objects = objectsMissing(state.instances, emptyState());
      const detail = [messageOf(caught), 'Delete these by hand:', ...objects].join('\n');
      emit({ type: 'warning', diagnostic: warning('Cannot save the state of a test', detail) });
      return undefined;
    }
  }
}

export async function testProject(context: Context, options: TestOptions = {}): Promise<TestResult> {
  const { dir, env, emit } = context;
  const { files, folder, warnings } = loadTestFiles(dir, options);
  const inputs = new Inputs(context, options);
  const load = inputs.testConfigs();
  for (const diagnostic of [
    ...(await killedTests(context)),
    ...warnings,
    ...files.flatMap((file) => strayOverrides(file, load)),
  ]) {
    emit({ type: 'warning', diagnostic });
  }
  const configs = new Set<Config>(files.flatMap(({ runs }) => runs.map(({ module }) => load(module))));
  const own = { ...context, encryptionSource: inputs.rootBackend() };
  const applies = files.some(({ runs }) => runs.some(({ command }) => command === 'apply'));
  const encode = applies ? await encoderFor(own) : formatState;
  const engines = new Map([...configs].map((config) => [config, { ...engineOf(own, config, options), emit() {} }]));
  const everywhere = [...inputs.variables.ambient(), ...inputs.variables.explicit()];
  const inFolder = folder && folder !== '.' ? automaticInputs(context, folder) : [];
  return runSuite({
    files,
    functions: builtinFunctions({ dir, home: homeIfKnown(env), pure: false }),
    verbose: options.verbose ?? false,
    signal: options.signal,
    abandon: options.abandon,
    engine: ({ module }) => engines.get(load(module))!,
    inputs: ({ name }) => (posix.dirname(name) === folder ? [...everywhere, ...inFolder] : everywhere),
    rescue: (state) => rescue(context, state, encode),
    newTrail: () => newTrail(context),
    emit: (event) => options.onProgress?.(event),
  });
}
