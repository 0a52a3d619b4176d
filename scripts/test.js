// Builds, then runs every test, or those whose path contains one of the arguments.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build, root, run } from './setup.js';

build();
const wanted = process.argv.slice(2);
const files = ['src', 'test']
  .flatMap((dir) => readdirSync(join(root, dir), { recursive: true }).map((file) => join(dir, file)))
  .filter((file) => file.endsWith('.test.ts') && (wanted.length === 0 || wanted.some((part) => file.includes(part))));
run(process.execPath, ['--import', 'tsx', '--test', '--test-concurrency=2', '--test-reporter=spec', ...files]);
