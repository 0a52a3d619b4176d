import { DiagnosticError, diagnosticsOf, type SourceFile } from './diagnostic.js';

/** Of the same length, so that ranges still fit. What is left shows the mistake: quotes, brackets and known names. */
function masked({ name, text }: SourceFile, names: ReadonlySet<string>): SourceFile {
  const stars = (word: string): string => '*'.repeat(word.length);
  const mask = (word: string, at: number): string =>
    names.has(word) && /^"?[ \t]*[=:]/.test(text.slice(at + word.length, at + word.length + 80)) ? word : stars(word);
  return { name, text: text.replace(/[^\s"=:,{}[\]]+/g, mask) };
}

/** Runs `read` on a file that may hold secrets. Its errors quote the file with all words but `names` starred out. */
export function concealing<T>(names: Iterable<string>, read: () => T): T {
  try {
    return read();
  } catch (caught) {
    const kept = new Set(names);
    throw new DiagnosticError(
      diagnosticsOf(caught).map(({ range, ...rest }) => ({
        ...rest,
        range: range && { ...range, file: masked(range.file, kept) },
      })),
    );
  }
}
