// Naming files as code hosts do: from the root of the repository, with links resolved.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isInside } from '../base/paths.js';

function repositoryAround(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryAround(dirname(dir));
}

/** For the files of the project in `dir`. With no repository, URIs start where the command did, or else at the project. */
export function repositoryUris(dir: string): (name: string) => string {
  const [project, cwd] = [realpathSync(dir), realpathSync('.')];
  const root = repositoryAround(project) ?? (isInside(cwd, project) ? cwd : project);
  return (name) => {
    const given = resolve(project, name);
    const path = existsSync(given) ? realpathSync(given) : given;
    if (!isInside(root, path)) return pathToFileURL(path).href;
    return relative(root, path).split(sep).map(encodeURIComponent).join('/') || '.';
  };
}
