// Finds and reads a project's test files.
import { statSync } from 'node:fs';
import { posix, resolve, win32 } from 'node:path';
import { listFiles, readSource } from '../config/index.js';
import { collecting, type Diagnostic, fail, throwIfErrors, warning } from '../diag/index.js';
import { type Body, parseFile, parseJsonFile } from '../hcl/index.js';
import { decodeTestFile } from './decode.js';
import type { TestFile } from './model.js';

export interface TestSelection {
  /** The folder that holds test files beside the root module's. The default is `tests`. */
  readonly testDirectory?: string;
  /** Only these files, by their paths within the project. */
  readonly filter?: readonly string[];
}

export interface TestFiles {
  readonly files: readonly TestFile[];
  /** The test folder, if it exists. */
  readonly folder?: string;
  readonly warnings: readonly Diagnostic[];
}

const PEER_TEST_FILE = /\.(tf|tofu)test\.(hcl|json)$/;
const TEST_FILE = new RegExp(`${PEER_TEST_FILE.source}|\\.ordotest\\.hcl$`);
const READ_BY_BOTH = /\.tftest\.(hcl|json)$/;
const MOCK_FILE = /\.tfmock\.(hcl|json)$/;

function tidyPath(path: string): string {
  return posix.normalize(path.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

function matching(dir: string, folder: string, pattern: RegExp): string[] {
  const names = listFiles(dir, folder).filter((name) => pattern.test(name) && !name.startsWith('.'));
  return names.sort().map((name) => posix.join(folder, name));
}

function readBody(dir: string, name: string): Body {
  const file = readSource(dir, name);
  return name.endsWith('.json') ? parseJsonFile(file) : parseFile(file);
}

/** As in OpenTofu, `a.tofutest.hcl` hides `a.tftest.hcl`. */
function testNames(dir: string, folders: readonly string[]): string[] {
  const names = new Set(folders.flatMap((folder) => matching(dir, folder, TEST_FILE)));
  const twin = (name: string): string => name.replace(PEER_TEST_FILE, '.tofutest.$2');
  return [...names].filter((name) => twin(name) === name || !names.has(twin(name))).sort();
}

function tolerated(mistake: Diagnostic): Diagnostic {
  const detail = [mistake.detail, '"ordo validate" and "ordo test" fail until this is corrected.'];
  return { ...mistake, severity: 'warning', detail: detail.filter(Boolean).join('\n\n') };
}

export function loadTestFiles(dir: string, selection: TestSelection): TestFiles {
  return load(dir, selection, false);
}

/**
 * For a command that only installs what the tests need, and without which nothing can be planned. The mistakes that the
 * `init` of either peer passes over are among the warnings. The files cannot be run.
 */
export function loadTestNeeds(dir: string, selection: TestSelection): TestFiles {
  return load(dir, selection, true);
}

function load(dir: string, { testDirectory, filter = [] }: TestSelection, lenient: boolean): TestFiles {
  const folder = tidyPath(testDirectory ?? 'tests');
  if (win32.isAbsolute(folder) || /^\.\.(\/|$)/.test(folder)) {
    fail('Invalid testing directory', 'The test folder must be a relative path within the project.');
  }
  const diagnostics: Diagnostic[] = [];
  const present = statSync(resolve(dir, folder), { throwIfNoEntry: false })?.isDirectory();
  if (!present && folder !== 'tests') {
    diagnostics.push(warning('Test directory does not exist', `There is no folder ${folder}.`));
  }
  const all = testNames(dir, present ? ['.', folder] : ['.']);
  const wanted = filter.map(tidyPath);
  for (const name of wanted.filter((each) => !all.includes(each))) {
    diagnostics.push(warning('Unknown test file', `-filter names ${name}, which is not among the test files.`));
  }
  const readMocks = (source: string): Body[] =>
    matching(dir, tidyPath(source), MOCK_FILE).map((name) => readBody(dir, name));
  const read = (name: string): TestFile | undefined => {
    const mistakes: Diagnostic[] = [];
    const unreadable = READ_BY_BOTH.test(name) ? diagnostics : mistakes;
    const file = collecting(unreadable, () => decodeTestFile(name, readBody(dir, name), readMocks, mistakes));
    diagnostics.push(...(lenient ? mistakes.map(tolerated) : mistakes));
    return file;
  };
  const files = all.filter((name) => wanted.length === 0 || wanted.includes(name)).flatMap((name) => read(name) ?? []);
  throwIfErrors(diagnostics);
  return { files, folder: present ? folder : undefined, warnings: diagnostics };
}
