#!/usr/bin/env node
// terraform-provider-fly: ordo's Fly.io provider as a plugin for Terraform and OpenTofu.
import { DiagnosticError } from '../diag/index.js';
import { servePlugin } from '../plugin/server/index.js';
import { flyProvider } from '../providers/fly/index.js';
import { FLY_SOURCES } from '../providers/fly/sources.js';

// The protocol does not tell a plugin what it was installed as, but its path does.
const path = process.argv[1]?.replaceAll('\\', '/') ?? '';
const source =
  process.env.FLY_PROVIDER_SOURCE || FLY_SOURCES.find((one) => path.includes(`/${one}/`)) || FLY_SOURCES[0]!;
if (!FLY_SOURCES.includes(source)) {
  console.error(`FLY_PROVIDER_SOURCE must be ${FLY_SOURCES.join(' or ')}.`);
  process.exit(1);
}

// Ctrl-C reaches the whole process group, and it is for the host to say when to stop.
process.on('SIGINT', () => {});
try {
  await servePlugin(flyProvider({ source, env: process.env, isPlugin: true }), {
    env: process.env,
    print: console.log,
  });
  process.exit(0);
} catch (caught) {
  if (!(caught instanceof DiagnosticError)) throw caught;
  console.error(caught.message);
  process.exit(1);
}
