import { contextOf, type ProjectOptions } from './context.js';

/** A root module and its state. */
export interface Project {
  readonly dir: string;
}

export function openProject(options: ProjectOptions = {}): Project {
  const context = contextOf(options);
  return {
    dir: context.dir,
  };
}
