import { providerId } from '../../addr/index.js';
import { initBackend } from '../../backend/index.js';
import type { Config } from '../../config/index.js';
import { DiagnosticError, fail } from '../../diag/index.js';
import {
  copyModule,
  type InstallSession,
  installModules,
  installPacks,
  installProviders,
  type Needs,
  openSession,
  type ProviderOptions,
} from '../../install/fetching.js';
import { readLockFile } from '../../install/index.js';
import { configsUnderTest, type TestFile } from '../../testing/index.js';
import type { LockOptions } from '../wiring/backend.js';
import type { Context } from '../wiring/context.js';
import { encrypting } from '../wiring/encryption.js';
import { Inputs } from '../wiring/inputs.js';
import { needsOf, storedProviders, testFilesFor } from '../wiring/needs.js';
import { wantedPacks } from '../wiring/shared-packs.js';
import type { VariableOptions } from '../wiring/variables.js';

export interface GetOptions extends VariableOptions {
  /** Takes the newest versions that fit, whatever is installed or locked. */
  readonly upgrade?: boolean;
  readonly signal?: AbortSignal;
  /** Where the test files are, whose modules and providers are fetched too. The default is `tests`. */
  readonly testDirectory?: string;
}

export interface InitOptions extends GetOptions, ProviderOptions, LockOptions {
  /** False leaves the backend as it is. */
  readonly backend?: boolean;
  /** Settings for the backend: each `NAME=VALUE`, or the path of a file. */
  readonly backendConfig?: readonly string[];
  /** Uses a changed backend without copying the state to it. */
  readonly reconfigure?: boolean;
  /** Copies the state to a changed backend, if `confirm` agrees. */
  readonly migrateState?: boolean;
  /** As `migrateState`, without asking. */
  readonly forceCopy?: boolean;
  /** Resolves to undefined if there is nobody to ask. */
  readonly confirm?: (question: string) => Promise<boolean | undefined>;
  /** False fetches no modules and no packs. */
  readonly get?: boolean;
  /** The source of a module to copy into the project's folder first. */
  readonly fromModule?: string;
}

export interface InitResult {
  /** The folder holds no configuration, so nothing was done. */
  readonly empty: boolean;
}

function checkOptions(options: InitOptions): void {
  if (options.upgrade && options.readonlyLockFile) {
    fail('Conflicting options', '-upgrade changes the lock file, which -lockfile=readonly forbids.');
  }
  if (options.reconfigure && (options.migrateState || options.forceCopy)) {
    fail(
      'Conflicting options',
      '-reconfigure leaves the state where it is, and -migrate-state and -force-copy move it.',
    );
  }
}

async function confirmed({ confirm }: InitOptions, question: string): Promise<boolean> {
  const detail = `${question}\n\nThere is nobody to ask. To copy the state without a question, use -force-copy.`;
  return (await confirm?.(question)) ?? fail('Cannot ask about the state migration', detail);
}

async function fetchModules(
  inputs: Inputs,
  session: InstallSession,
  tests: readonly TestFile[],
  options: GetOptions,
): Promise<Config> {
  const settings = { upgrade: options.upgrade, early: inputs.early };
  const config = await installModules(session, settings);
  for (const from of tests.flatMap(({ runs }) => runs.flatMap(({ module }) => module ?? []))) {
    await installModules(session, { ...settings, from });
  }
  return config;
}

/** Those of the root module, and of each module that a test runs in its place. */
async function fetchPacks(
  context: Context,
  session: InstallSession,
  roots: readonly Config[],
  options: GetOptions & ProviderOptions,
): Promise<void> {
  const all = roots.flatMap(({ module }) => wantedPacks(context, module));
  const wanted = [...new Map(all.map((pack) => [JSON.stringify({ ...pack, range: !!pack.range }), pack])).values()];
  if (wanted.length > 0)
    context.emit({ type: 'notice', message: `${options.upgrade ? 'Upgrading' : 'Initializing'} packs...` });
  await installPacks(session, wanted, options);
}

/**
 * `all` adds to the used providers those that only a test file's block names. OpenTofu installs those and Terraform does
 * not, so failing to is only a warning. That is not so for one that is locked: its checksums would be dropped.
 */
async function fetchProviders(
  session: InstallSession,
  all: Needs,
  findUsed: () => Needs,
  options: InitOptions,
): Promise<void> {
  try {
    await installProviders(session, all, options);
  } catch (caught) {
    if (!(caught instanceof DiagnosticError) || options.signal?.aborted) throw caught;
    const used = findUsed();
    const sources = [...used.configured, ...readLockFile(session.dir).entries].map(({ source }) => source);
    const needed = new Set([...used.builtIn, ...[...sources, ...used.stored].map(providerId)]);
    const configured = all.configured.filter(({ source }) => needed.has(providerId(source)));
    if (configured.length === all.configured.length) throw caught;
    await installProviders(session, { ...all, configured }, options);
    for (const problem of caught.diagnostics) {
      const detail = `${problem.detail}\n\nThe providers that only test files name were left out.`;
      session.emit({ type: 'warning', diagnostic: { ...problem, severity: 'warning', detail } });
    }
  }
}

export async function init(context: Context, options: InitOptions = {}): Promise<InitResult> {
  checkOptions(options);
  const notice = (message: string): void => context.emit({ type: 'notice', message });
  const session = openSession(context, options.signal);
  if (options.fromModule) await copyModule(session, options.fromModule);
  const inputs = new Inputs(context, options);
  const module = inputs.root();
  const tests = testFilesFor(context, options.testDirectory);
  if (module.files.length + tests.length === 0) return { empty: true };

  const source = inputs.rootBackend();
  if (options.backend !== false) {
    notice('Initializing the backend...');
    const ask = (question: string): Promise<boolean> => confirmed(options, question);
    await initBackend(await encrypting(context, source), module.backend, {
      ...options,
      overrides: options.backendConfig ?? [],
      scope: source.scope,
      ask,
      notice,
    });
  }

  const fetching =
    options.get !== false && (module.calls.size > 0 || tests.some(({ runs }) => runs.some((run) => run.module)));
  if (fetching) notice(options.upgrade ? 'Upgrading modules...' : 'Initializing modules...');
  const config = fetching ? await fetchModules(inputs, session, tests, options) : inputs.config();

  const configs = configsUnderTest(tests, inputs.testConfigs(config));
  if (options.get !== false) await fetchPacks(context, session, configs, options);

  notice('Initializing provider plugins...');
  const stored = await storedProviders(context, { source }, options.backend === false);
  const findUsed = (): Needs => needsOf(context, [config, ...configs.slice(1)], stored);
  await fetchProviders(session, needsOf(context, configs, stored), findUsed, options);
  return { empty: false };
}

/** Fetches the modules and the packs alone. */
export async function getModules(context: Context, options: GetOptions = {}): Promise<void> {
  const inputs = new Inputs(context, options);
  const [session, tests] = [openSession(context, options.signal), testFilesFor(context, options.testDirectory)];
  const config = await fetchModules(inputs, session, tests, options);
  await fetchPacks(context, session, configsUnderTest(tests, inputs.testConfigs(config)), options);
}
