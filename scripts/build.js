// Bundles the commands and the library into dist/. Dependencies stay in node_modules and load when first used.
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installDependencies, root } from './setup.js';

installDependencies();
const esbuild = await import('esbuild');

const dist = join(root, 'dist');
const common = {
  absWorkingDir: root,
  bundle: true,
  packages: 'external',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
};

/** The command as one function, which src/cli/bundle.ts compiles. A script has no `import`, so it is handed one. */
async function buildMain() {
  const { outputFiles } = await esbuild.build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    define: { 'import.meta.url': 'bundleUrl' },
    write: false,
  });
  const body = outputFiles[0].text.replace(/\bimport\((?=")/g, 'importPackage(');
  const text = `(function (module, require, importPackage, bundleUrl) {${body}\n})\n`;
  const name = `main-${createHash('sha256').update(text).digest('hex').slice(0, 16)}.js`;
  writeFileSync(join(dist, name), text);
  return name;
}

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
await esbuild.build({
  ...common,
  entryPoints: { ordo: 'src/cli/bin.ts' },
  define: { MAIN_BUNDLE: JSON.stringify(await buildMain()) },
  format: 'esm',
  outdir: dist,
});
await esbuild.build({
  ...common,
  entryPoints: {
    'terraform-provider-fly': 'src/cli/fly-plugin.ts',
    index: 'src/index.ts',
    'backend-thread': 'src/backend/remote/backend-thread.ts',
  },
  format: 'esm',
  splitting: true,
  outdir: dist,
});
