import { formatPath, type Path, stringifyJson, type Value, valueToJson } from '../value/index.js';

/** A position in an object. Below a secret one, neither values nor keys may be shown. */
export interface Place {
  readonly path: Path;
  readonly secret: boolean;
}

export const ROOT: Place = { path: [], secret: false };

const LONGEST_QUOTE = 200;

export function descend(place: Place, step: Path[number] | undefined, secret = false): Place {
  if (place.secret) return place;
  return { path: step === undefined ? place.path : [...place.path, step], secret };
}

export function quoteValue(place: Place, value: Value): string {
  if (value.kind === 'null') return 'null';
  if (!value.known) return value.kind === 'unknown' ? 'an unknown value' : 'a partly unknown value';
  if (place.secret || value.deepMarks) return 'a sensitive value';
  const text = stringifyJson(valueToJson(value));
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
}

export function problem({ path }: Place, text: string): string[] {
  return [path.length > 0 ? `${formatPath(path)}: ${text}` : `the object ${text}`];
}
