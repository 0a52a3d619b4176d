// Finds the parts of an address that may be credentials, so that no message shows them.
//
// A URL parser cannot tell. People paste passwords in without escaping them, and a parser reads
// `https://me:12/34@example.com/a` as the host `me` with the port 12, or refuses it. So this works on the text, and
// where two readings are possible it hides what is secret in either. It may hide too much, and never too little.

import querystring from 'node:querystring';

/** `end` is exclusive. */
interface Span {
  readonly start: number;
  readonly end: number;
}

const HARMLESS_PARAMETER = /^(?:ref|depth|archive|checksum|terraform-get|version|region|aws_profile|tag|digest)=/;
/** The fragment of an address in Cloud Storage that picks a generation, with any folder after it. */
const GENERATION = /^(?:https:\/\/)?\w+\.googleapis\.com\/[^?#]*#\d+(?:\/\/[\w./-]*)?$/;
/** A host name with nothing around it that could be the start of a password. An `@` further on is part of the path. */
const PLAIN_HOST = /^(?:git@)?[a-z\d-]+(?:\.[a-z\d-]+)+(?:[/?#]|$)/i;
/** JSON may escape its slashes. */
const SLASHES = /:\\?\/\\?\//g;
const HAS_SCHEME = new RegExp(`^[\\w+]*${SLASHES.source}`);
const LOCAL_PATH = /^(?:[./\\]|[A-Za-z]:[/\\])/;
/** What follows `file://` if it names no other machine, and so has no place for a user. */
const ON_THIS_MACHINE = /^(?:\.{0,2}|localhost|[A-Za-z]:)[/\\]/;
/** No name is this long. Some registries put a download's token in its path. */
const TOKEN_IN_PATH = /(?<=\/)[\w=%-]{65,}/g;

/** The user and password, either of which may be a token: all from the start of a URL's authority to the last `@`. */
function userInfo(address: string): Span[] {
  // `?ref=network@1.2` names a tag.
  const end = address.replace(/(?<=[?&]ref=)[^&]*/g, (ref) => '-'.repeat(ref.length)).lastIndexOf('@');
  const authorities = [...address.matchAll(SLASHES)]
    .filter(
      ({ 0: slashes, index }) =>
        !(address.endsWith('file', index) && ON_THIS_MACHINE.test(address.slice(index + slashes.length))),
    )
    .map(({ 0: slashes, index }) => ({ start: index + slashes.length, overSsh: address.endsWith('ssh', index) }));
  if (!HAS_SCHEME.test(address) && !LOCAL_PATH.test(address)) {
    authorities.unshift({ start: 0, overSsh: /^[\w.-]+@[\w.-]+:/.test(address) });
  }
  const first = authorities.find(({ start, overSsh }) => {
    const isAccountName = overSsh && /^[\w.-]+$/.test(address.slice(start, end));
    return start < end && !isAccountName && !PLAIN_HOST.test(address.slice(start));
  });
  return first ? [{ start: first.start, end }] : [];
}

/** The fragment, and the values of all parameters but those that choose what to fetch. */
function parameters(address: string): Span[] {
  const from = address.search(/[?#]/);
  if (from < 0 || GENERATION.test(address)) return [];
  return [...address.slice(from).matchAll(/[?&]([^&#]*)|#(.*)/gs)].flatMap(({ 0: whole, 1: parameter, index }) => {
    if (parameter && HARMLESS_PARAMETER.test(parameter)) return [];
    // A bare token may end in the `=` of base64, which does not make it a name.
    const name = /^[\w-]+=(?=[^=])/.exec(parameter ?? '')?.[0] ?? '';
    return [{ start: from + index + 1 + name.length, end: from + index + whole.length }];
  });
}

/** In order, and not overlapping. */
function secretSpans(address: string): Span[] {
  const getter = /^[A-Za-z\d]+::/.exec(address)?.[0] ?? '';
  const bare = address.slice(getter.length);
  const found = [
    ...userInfo(bare),
    ...parameters(bare),
    ...[...bare.matchAll(TOKEN_IN_PATH)].map(({ 0: token, index }) => ({ start: index, end: index + token.length })),
  ];
  const merged: Span[] = [];
  for (const { start, end } of found.filter((span) => span.end > span.start).sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else merged.push({ start, end });
  }
  return merged.map(({ start, end }) => ({ start: start + getter.length, end: end + getter.length }));
}

function replaceSpans(text: string, spans: readonly Span[], hide: (secret: string) => string): string {
  const pieces = spans.map(
    ({ start, end }, i) => text.slice(spans[i - 1]?.end ?? 0, start) + hide(text.slice(start, end)),
  );
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

/** A URL or a module's source, as it may be shown: `git::https://***@example.com/a?ref=v1&sshkey=***`. */
export function concealAddress(address: string): string {
  return replaceSpans(address, secretSpans(address), () => '***');
}

/** The secret itself, and the pieces that a parser may have cut it into and taken for a host, a port or a path. */
function piecesOf(secret: string): string[] {
  return [secret, querystring.unescape(secret)].flatMap((text) => [text, ...text.split(/[\s/\\?#@:&=]+/)]);
}

/** Matches the text in any case, with any of its characters percent-encoded. A short one must stand alone. */
function patternFor(piece: string): string {
  const characters = [...piece].map((character) => {
    const encoded = Buffer.from(character).toString('hex').replace(/../g, '%$&');
    return `(?:${encoded}|${character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&')})`;
  });
  return piece.length < 6 ? `(?<![a-z\\d])${characters.join('')}(?![a-z\\d])` : characters.join('');
}

/** What a program or a library said about `address`, without its secrets or those of any other URL. */
export function concealInMessage(message: string, address: string): string {
  const pieces = secretSpans(address).flatMap(({ start, end }) => piecesOf(address.slice(start, end)));
  // A pattern has a limit on its size, so a long secret is matched in parts.
  const parts = pieces.flatMap((piece) => piece.match(/.{1,200}/gsu) ?? []).sort((a, b) => b.length - a.length);
  const plain = message.replace(/:\/\/\S*[^\s'":.,)]/g, (url, at: number) =>
    message.endsWith('ssh', at) ? concealAddress(`ssh${url}`).slice('ssh'.length) : concealAddress(url),
  );
  return [...new Set(parts)].reduce((text, part) => text.replace(new RegExp(patternFor(part), 'gi'), '***'), plain);
}

/** `${var.token}` is no secret, and may be the very thing that an error points at. */
const INTERPOLATION = /(?<!\$)\$\{[^{}@/]*\}/g;
/** Where a URL starts, or a quoted source with no scheme that has a query or a password. */
const ADDRESS_START =
  /\b(?:ssh|file)(?=:\/\/)|(?=:\\?\/\\?\/)|(?<=")(?=[^\s"?]*\?[\w-]+=|[\w.:-]+:[^\s":]*@[\w-]+\.[\w.-]+[/:]|git::)/;
/** A quote that nothing follows as it would a string is a mistake in a password, and no end. */
const STRING_END = /(?<!\\)"(?:[\s,:)\]}]|$)|$/;
const ADDRESS_IN_CODE = new RegExp(`(?:${ADDRESS_START.source}).+?(?=${STRING_END.source})`, 'gs');

/** A line of a configuration with the secrets in its URLs starred out, one star for each character. */
export function concealInCode(line: string): string {
  // An interpolation may hold quotes and `?`, which must not count.
  const literal = line.replace(INTERPOLATION, (text) => '0'.repeat(text.length));
  const spans = [...literal.matchAll(ADDRESS_IN_CODE)].flatMap(({ 0: address, index }) =>
    secretSpans(address).map(({ start, end }) => ({ start: index + start, end: index + end })),
  );
  const pieceOfSecret = new RegExp(`(${INTERPOLATION.source})|.`, 'gsu');
  return replaceSpans(line, spans, (secret) => secret.replace(pieceOfSecret, (_, kept) => kept ?? '*'));
}
