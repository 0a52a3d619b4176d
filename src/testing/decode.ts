// From the body of a test file to its model.
import { formatTarget, type Target } from '../addr/index.js';
import {
  blocksOf,
  boolArgument,
  type Condition,
  checkLabels,
  conditions,
  decodeProvider,
  decodeVariable,
  passedProviders,
  providerKey,
  type RemoteCall,
  refuse,
  singleBlock,
  staticTarget,
  stringArgument,
  traversal,
} from '../config/index.js';
import { collecting, type Diagnostic, fail, type Range } from '../diag/index.js';
import {
  type Block,
  type Body,
  type Content,
  content,
  type Expr,
  justArguments,
  staticList,
  variablesOf,
} from '../hcl/index.js';
import {
  byName,
  choice,
  decodeMockProvider,
  decodeOverrides,
  type MockReader,
  OVERRIDE_BLOCKS,
} from './decode-mocks.js';
import { decodeRuleExpectations, isRuleTestFile, RULE_TEST_BLOCKS } from './decode-rule-tests.js';
import type { Assignments, Expectation, RunBlock, TestFile } from './model.js';

const NAMED = ['name'];

/** Notes the mistake and gives undefined. For the parts that do not say which modules and providers to install. */
type Attempt = <T>(decode: () => T) => T | undefined;

function listed<T>(body: Content | undefined, name: string, read: (expr: Expr) => T): T[] {
  const expr = body?.arguments.get(name)?.expr;
  return expr ? staticList(expr).map(read) : [];
}

function assignments(body: Content): Assignments {
  const block = singleBlock(body, 'variables');
  return block ? justArguments(block.body) : new Map();
}

/** Terraform's experiments that keep objects from one test command to the next. */
function refuseKeeping(body: Content): void {
  const skip = body.arguments.get('skip_cleanup');
  if (skip) refuse('skip_cleanup in a test', skip.range);
  const [backend] = blocksOf(body, 'backend');
  if (backend) refuse('a backend block in a test', backend.range);
}

function replaced(expr: Expr): Target {
  const target = staticTarget(expr, 'An entry of replace');
  if (target.kind === 'resource' && target.mode === 'managed') return target;
  return fail('Invalid force-replace address', 'Only an instance of a managed resource can be replaced.', expr.range);
}

function decodeOptions(block: Block | undefined): RunBlock['options'] {
  if (!block) return { mode: 'normal', refresh: true, replace: [], targets: [] };
  const body = content(block.body, { arguments: ['mode', 'refresh', 'replace', 'target'] });
  const mode = choice(body, 'mode', ['normal', 'refresh-only']) ?? 'normal';
  const refresh = boolArgument(body, 'refresh', true);
  const replace = listed(body, 'replace', replaced);
  if (mode === 'refresh-only' && (!refresh || replace.length > 0)) {
    fail('Incompatible plan options', 'The mode refresh-only allows neither refresh = false nor replace.', block.range);
  }
  return { mode, refresh, replace, targets: listed(body, 'target', (expr) => staticTarget(expr, 'A target')) };
}

function decodeExpectation(expr: Expr): Expectation {
  const { range } = expr;
  const { name, steps } = traversal(expr, 'An entry of expect_failures');
  const [step, extra] = steps;
  if (['var', 'output', 'check'].includes(name)) {
    if (step?.kind === 'attribute' && !extra) return { address: `${name}.${step.name}`, range };
  } else if (!['module', 'local', 'run'].includes(name)) {
    return { address: formatTarget(staticTarget(expr, 'An entry of expect_failures')), range };
  }
  const detail =
    'Only a variable, an output, a check, a resource or a data source of the module under test can be expected to fail.';
  return fail('Invalid `expect_failures` reference', detail, range);
}

function decodeAssertions(body: Content): Condition[] {
  const assertions = conditions(body, 'assert');
  const constant = assertions.find(({ condition }) => variablesOf(condition).length === 0);
  if (!constant) return assertions;
  return fail(
    'Invalid assert expression',
    'This condition refers to nothing, so it tests nothing.',
    constant.condition.range,
  );
}

/** The key is the peers', so that either can use what the other's `init` installed. */
function decodeModule(block: Block, file: string, run: string): RemoteCall {
  const body = content(block.body, { arguments: ['source', 'version'], required: ['source'] });
  const { range } = body.arguments.get('source')!.expr;
  return {
    key: [isRuleTestFile(file) ? 'ordotest' : 'test', ...file.replace(/\.\w+\.\w+$/, '').split('/'), run].join('.'),
    source: stringArgument(body, 'source') ?? fail('Invalid module source', 'It must not be null.', range),
    version: stringArgument(body, 'version'),
    range,
  };
}

function checkPassed(passed: ReturnType<typeof passedProviders>, providers: TestFile['providers'], expr?: Expr): void {
  const picked = [...passed.values()].find(({ key }) => key)?.key;
  if (picked)
    fail('Invalid providers argument', 'A run gets all instances of a provider block. Remove the key.', picked.range);
  const missing = [...passed.values()].map(providerKey).find((key) => !providers.has(key));
  if (missing) {
    fail(
      `Missing provider definition for ${missing}`,
      'This file has no such provider or mock_provider block.',
      expr?.range,
    );
  }
}

function decodeRun(block: Block, file: string, providers: TestFile['providers'], attempt: Attempt): RunBlock {
  checkLabels(block);
  const name = block.labels[0]!;
  const body = content(block.body, {
    arguments: ['command', 'providers', 'expect_failures', 'state_key', 'parallel', 'skip_cleanup'],
    blocks: {
      plan_options: [],
      variables: [],
      module: [],
      assert: [],
      backend: NAMED,
      ...OVERRIDE_BLOCKS,
      ...RULE_TEST_BLOCKS,
    },
  });
  attempt(() => refuseKeeping(body));
  attempt(() => boolArgument(body, 'parallel'));
  const moduleBlock = singleBlock(body, 'module');
  const module = moduleBlock && decodeModule(moduleBlock, file, name);
  const passing = body.arguments.get('providers')?.expr;
  const passed = attempt(() => passedProviders(passing)) ?? passedProviders(undefined);
  attempt(() => checkPassed(passed, providers, passing));
  const ofRules = attempt(() => decodeRuleExpectations(body, file)) ?? { orders: [], steps: [], refusals: [] };
  const command = attempt(() => choice(body, 'command', ['apply', 'plan'] as const)) ?? 'apply';
  return {
    name,
    // If the rule fails to refuse, what it was to prevent must not happen.
    command: ofRules.refusals.length > 0 ? 'plan' : command,
    ofRules,
    options: attempt(() => decodeOptions(singleBlock(body, 'plan_options'))) ?? decodeOptions(undefined),
    variables: attempt(() => assignments(body)) ?? new Map(),
    module,
    providers: passed,
    stateKey: attempt(() => stringArgument(body, 'state_key')) || (module?.source ?? ''),
    assertions: attempt(() => decodeAssertions(body)) ?? [],
    expected: attempt(() => listed(body, 'expect_failures', decodeExpectation)) ?? [],
    overrides: attempt(() => decodeOverrides(body.blocks)) ?? [],
    range: block.range,
  };
}

/** `parallel` only allows runs to overlap, so running them in order keeps its meaning. */
function checkSettings(block: Block | undefined): void {
  if (!block) return;
  const body = content(block.body, { arguments: ['parallel', 'skip_cleanup'] });
  refuseKeeping(body);
  boolArgument(body, 'parallel');
}

/**
 * Throws if it cannot tell which modules and providers the file needs. Other errors go to `mistakes`, and the file is
 * then good only for installing those.
 */
export function decodeTestFile(name: string, source: Body, readMocks: MockReader, mistakes: Diagnostic[]): TestFile {
  const attempt: Attempt = (decode) => collecting(mistakes, decode);
  const named = <T extends { readonly range: Range }>(what: string, items: T[], nameOf: (item: T) => string) =>
    attempt(() => byName(what, items, nameOf)) ?? new Map(items.map((item) => [nameOf(item), item]));
  const body = content(source, {
    arguments: [],
    blocks: {
      test: [],
      variables: [],
      variable: NAMED,
      provider: NAMED,
      mock_provider: NAMED,
      run: NAMED,
      ...OVERRIDE_BLOCKS,
    },
  });
  attempt(() => checkSettings(singleBlock(body, 'test')));
  const mocks = blocksOf(body, 'mock_provider').map(
    (block) => attempt(() => decodeMockProvider(block, readMocks)) ?? decodeProvider(block),
  );
  const providers = named('provider block', [...blocksOf(body, 'provider').map(decodeProvider), ...mocks], providerKey);
  const runs = blocksOf(body, 'run').map((block) => decodeRun(block, name, providers, attempt));
  const declarations = attempt(() => blocksOf(body, 'variable').map(decodeVariable)) ?? [];
  return {
    name,
    declarations: named('variable', declarations, (each) => each.name),
    variables: attempt(() => assignments(body)) ?? new Map(),
    providers,
    overrides: attempt(() => decodeOverrides(body.blocks)) ?? [],
    runs: [...named('run block', runs, (run) => run.name).values()],
  };
}
