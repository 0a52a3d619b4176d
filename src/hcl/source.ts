import { fail, type Range, type SourceFile } from '../diag/index.js';

export const MAX_SOURCE_LENGTH = 64 * 2 ** 20;

/** Of blocks, brackets, templates and conditionals together. It keeps every walk over a tree within the stack. */
export const MAX_NESTING = 400;

/** A stretch of text to parse. */
export interface Source extends Range {
  /** Where to report everything, if the text was unescaped from a JSON string and so stands in no file. */
  readonly shownAt?: Range;
}

export function wholeFile(file: SourceFile): Source {
  if (file.text.length > MAX_SOURCE_LENGTH) {
    fail(
      'File too large',
      `${file.name} is larger than ${MAX_SOURCE_LENGTH / 2 ** 20} MiB, the limit for a configuration file. Split it into several files.`,
    );
  }
  return { file, start: 0, end: file.text.length };
}

export function rangeIn(source: Source, start: number, end: number): Range {
  return source.shownAt ?? { file: source.file, start, end };
}

export function failNesting(range: Range): never {
  return fail(
    'Nesting too deep',
    `This is nested more than ${MAX_NESTING} levels deep, which is the limit. Move parts of it into local values.`,
    range,
  );
}
