import { promises as fs, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, decodeText, fail } from '../diag/index.js';
import type { BackendContext } from './backend.js';
import { explained, reasonOf } from './files.js';

export const DEFAULT_WORKSPACE = 'default';

const INVALID = 'Invalid workspace name';
/** What survives escaping as one segment of a URL's path, which is the peers' rule. */
const URL_SAFE = /^[\w.~$&+=:@-]{1,255}$/;
const NOT_ON_WINDOWS = /:|\.$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** Rejects a name that no workspace can have, such as a path. */
export function checkWorkspaceName(name: string): void {
  if (URL_SAFE.test(name) && name !== '.' && name !== '..') return;
  fail(INVALID, `${JSON.stringify(name)} cannot name a workspace. Use letters, digits, "-", "_" and ".", and no path.`);
}

/** Also rejects a name that Windows cannot store. Such a workspace that a peer made elsewhere stays usable. */
export function checkNewWorkspaceName(name: string): void {
  checkWorkspaceName(name);
  if (!NOT_ON_WINDOWS.test(name)) return;
  fail(
    INVALID,
    `Windows cannot store a folder named "${name}". Avoid ":", a final "." and device names such as "con".`,
  );
}

function selectionPath(context: BackendContext): string {
  return join(context.dataDir, 'environment');
}

function selectedWorkspace(context: BackendContext): string {
  const path = selectionPath(context);
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (caught) {
    if (codeOf(caught) === 'ENOENT') return DEFAULT_WORKSPACE;
    return fail('Failed to read the selected workspace', reasonOf(caught));
  }
  return decodeText(bytes, path).trim() || DEFAULT_WORKSPACE;
}

export function currentWorkspace(context: BackendContext): string {
  const name = context.env.TF_WORKSPACE || selectedWorkspace(context);
  checkWorkspaceName(name);
  return name;
}

export function rememberWorkspace(context: BackendContext, name: string): Promise<void> {
  return explained('Failed to select the workspace', name, async () => {
    // An empty file would select "default", so the new name arrives whole or not at all.
    const draft = `${selectionPath(context)}.${context.pid}`;
    await fs.mkdir(context.dataDir, { recursive: true });
    await fs.writeFile(draft, name);
    await fs.rename(draft, selectionPath(context));
  });
}
