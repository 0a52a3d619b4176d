import { resolve } from 'node:path';
import { type ProviderSource, parseProviderSource, providerId } from '../../addr/index.js';
import { didYouMean } from '../../diag/index.js';
import { bodiesOf, childrenOf, type Item, invalid, stringOf, stringsOf } from './syntax.js';

/** One block of `provider_installation`. Patterns are `[host/]namespace/type`, where a part may be `*`. */
export type Method = { readonly include: readonly string[]; readonly exclude: readonly string[] } & (
  | { readonly kind: 'direct' }
  | { readonly kind: 'filesystem_mirror'; readonly path: string }
  | { readonly kind: 'network_mirror'; readonly url: URL }
  | { readonly kind: 'oci_mirror' }
);

export interface Installation {
  readonly methods: readonly Method[];
  /** Folders, by `providerId`. */
  readonly devOverrides: ReadonlyMap<string, string>;
}

function patternsOf(setting: Item | undefined): string[] {
  if (!setting) return [];
  return stringsOf(setting).map((pattern) => {
    if (
      /^(?:[^/]+\/)?[^/]+\/[^/]+$/.test(pattern) &&
      parseProviderSource(pattern.replace(/(?<![^/])\*(?![^/])/g, 'x'))
    ) {
      return pattern.toLowerCase();
    }
    return invalid(`"${pattern}" is no provider pattern, such as "example.com/*/*".`, setting.range);
  });
}

function matches(pattern: string, source: ProviderSource): boolean {
  const wanted = pattern.split('/');
  // A pattern about one public registry is about both, as is one without a host.
  const fits = (parts: string[], id: string): boolean => {
    const actual = id.split('/');
    return parts.length === actual.length && parts.every((part, i) => part === '*' || part === actual[i]);
  };
  const publicPattern = wanted.length === 3 ? providerId(pattern).split('/') : wanted;
  return fits(wanted, source) || fits(publicPattern, providerId(source));
}

export function serves({ include, exclude }: Method, source: ProviderSource): boolean {
  const fitting = (pattern: string): boolean => matches(pattern, source);
  return !exclude.some(fitting) && (include.length === 0 || include.some(fitting));
}

function mirrorUrl(setting: Item): URL {
  const text = stringOf(setting).replace(/\/?$/, '/');
  if (URL.canParse(text) && new URL(text).protocol === 'https:') return new URL(text);
  return invalid('the "url" of a network mirror must start with https://.', setting.range);
}

function methodOf({ name: kind, range }: Item, body: readonly Item[], dir: string): Method {
  const optional = (name: string): Item | undefined => body.findLast((setting) => setting.name === name);
  const required = (name: string): Item => optional(name) ?? invalid(`"${kind}" needs "${name}".`, range);
  const filter = { include: patternsOf(optional('include')), exclude: patternsOf(optional('exclude')) };
  if (kind === 'direct' || kind === 'oci_mirror') return { kind, ...filter };
  if (kind === 'filesystem_mirror') return { kind, ...filter, path: resolve(dir, stringOf(required('path'))) };
  if (kind === 'network_mirror') return { kind, ...filter, url: mirrorUrl(required('url')) };
  const known = ['direct', 'filesystem_mirror', 'network_mirror', 'dev_overrides'];
  return invalid(`"${kind}" is no installation method.${didYouMean(kind, known)}`, range);
}

/** Relative paths start at `dir`. */
export function readInstallation(block: Item, dir: string): Installation {
  const methods: Method[] = [];
  const devOverrides = new Map<string, string>();
  for (const child of childrenOf(block)) {
    if (child.name !== 'dev_overrides') {
      methods.push(...bodiesOf(child).map((body) => methodOf(child, body, dir)));
      continue;
    }
    for (const override of childrenOf(child)) {
      const source = parseProviderSource(override.name);
      if (!source) invalid(`"${override.name}" is no provider address, such as "hashicorp/aws".`, override.range);
      devOverrides.set(providerId(source), resolve(dir, stringOf(override)));
    }
  }
  return { methods, devOverrides };
}
