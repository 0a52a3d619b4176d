// Bundles the commands and the library into dist/. Dependencies stay in node_modules and load when first used.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { installDependencies, root } from './setup.js';

installDependencies();
const esbuild = await import('esbuild');

rmSync(join(root, 'dist'), { recursive: true, force: true });
await esbuild.build({
  absWorkingDir: root,
  entryPoints: { ordo: 'src/cli/bin.ts', 'terraform-provider-fly': 'src/cli/fly-plugin.ts', index: 'src/index.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
});
