import { objectId } from '../../addr/index.js';
import { type Diagnostic, warning } from '../../diag/index.js';
import type { LooseEnd } from './format.js';

function importCommand(address: string): string {
  return `  ordo import '${address.replaceAll("'", `'\\''`)}' ID`;
}

/** Each gets a summary of its own, so that no display folds one into another. */
export function looseEndWarning(end: LooseEnd): Diagnostic {
  if (end.kind === 'stray') {
    const which = end.id === undefined ? 'an object' : `the object with the id ${JSON.stringify(end.id)}`;
    return warning(
      `An interrupted run left a second ${end.address}`,
      `That run recorded ${which}, but the state has since been replaced or given another object at this address. ` +
        `The first may still exist: delete it by hand, or import it under another address. Its attributes are kept in ${end.file}.`,
    );
  }
  const summary = `The ${end.action} of ${objectId(end.address, end.deposed)} was interrupted`;
  if (end.action !== 'create') {
    return warning(
      summary,
      'A run ended before the provider answered. The object is still in the state, and a plan that refreshes shows what became of it.',
    );
  }
  return warning(
    summary,
    'A run ended before the provider answered, so the object may exist although the state does not have it. ' +
      "Before you apply, look for it with the service's own console or tools. If it is there, delete it or import it:\n" +
      importCommand(end.address),
  );
}

export function recoveryWarning(count: number, name: string): Diagnostic {
  return warning(
    'Recovered changes from the journal',
    `The last run ended before it saved ${name}. Its journal held the results for ${count} resource instance(s), and they are part of the state again.`,
  );
}

export function damageWarning(lines: number, copyName: string): Diagnostic {
  return warning(
    'Part of the journal of an interrupted run cannot be read',
    `${lines} line(s) were skipped, and the rest were used. Check the next plan for objects that exist already. The journal is kept in ${copyName}.`,
  );
}
