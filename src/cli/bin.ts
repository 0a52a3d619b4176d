#!/usr/bin/env node
import { loadBundle } from './bundle.js';
import { tuneForPlanning } from './tuning.js';

/** Set by the build: the file that holds `main.ts` and all that it imports, named after its content. */
declare const MAIN_BUNDLE: string;

const argv = process.argv.slice(2);
// The first run of a use decides what is kept compiled, and help runs none of a plan's code.
const wantsHelp = argv.some((word) => /^--?h(elp)?$/.test(word));
const use = argv.find((word) => !wantsHelp && (word === 'plan' || word === 'apply')) ?? 'other';
if (use !== 'other') tuneForPlanning();
const { exports, keepCompiled } = loadBundle<typeof import('./main.js')>(new URL(MAIN_BUNDLE, import.meta.url), use);
exports.main(argv).then((code) => {
  if (code !== 1) keepCompiled();
  process.exit(code);
});
