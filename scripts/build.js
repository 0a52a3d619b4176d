// Bundles the commands and the library into dist/. Each package that they load goes into dist/vendor, and is read when
// first used. So an installed ordo depends on nothing.
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { redirectImports, requiredPackages } from './bundle/redirect.js';
import { buildVendor } from './bundle/vendor.js';
import { installDependencies, root } from './setup.js';

installDependencies();
const esbuild = await import('esbuild');

const dist = join(root, 'dist');
const common = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };
const packages = new Set();
const plugins = [redirectImports(packages)];

/** The command as one function, which src/cli/bundle.ts compiles. A script has no `import`, so it uses `require`. */
async function buildMain() {
  const { outputFiles } = await esbuild.build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    define: { 'import.meta.url': 'bundleUrl' },
    supported: { 'dynamic-import': false },
    plugins,
    write: false,
  });
  // esbuild leaves regular expressions and tagged templates as they are. One wide character would double the text in memory.
  const code = outputFiles[0].text.replace(
    /[^\0-\x7f]/g,
    (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const text = `(function (module, require, bundleUrl) {${code}\n})\n`;
  const name = `main-${createHash('sha256').update(text).digest('hex').slice(0, 16)}.js`;
  writeFileSync(join(dist, name), text);
  return name;
}

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name !== 'vendor') rmSync(join(dist, name), { recursive: true });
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
  plugins,
  outdir: dist,
});
// The plan page's style and script, which are read when a page is made.
cpSync(join(root, 'src/render/html/assets'), join(dist, 'assets'), { recursive: true });
const built = readdirSync(dist).filter((name) => name.endsWith('.js'));
const required = requiredPackages(built.map((name) => readFileSync(join(dist, name), 'utf8')).join('\n'));
await buildVendor(esbuild, new Set([...packages, ...required]));
