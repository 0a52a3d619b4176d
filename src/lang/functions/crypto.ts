import type { KeyObject } from 'node:crypto';
import { quote, STRING, stringValue, type Value } from '../../value/index.js';
import { defineFunction, FunctionError } from '../function.js';
import { type Functions, integerAt, lazy, numberParameter, parameter, textFunction, textOf } from './define.js';
import { base64Argument } from './encodings.js';

const crypto = lazy<typeof import('node:crypto')>('node:crypto');
const bcryptjs = lazy<typeof import('bcryptjs')>('bcryptjs');

/** One function for each digest. Its name is `prefix` and the digest's name, and it hashes what `read` returns. */
export function digestFunctions(prefix: string, name: string, read: (argument: string) => string | Buffer): Functions {
  const digest = (algorithm: string, encoding: 'hex' | 'base64'): [string, Functions[string]] => [
    prefix + (encoding === 'hex' ? '' : encoding) + algorithm,
    textFunction([name], (argument) => crypto().createHash(algorithm).update(read(argument)).digest(encoding)),
  ];
  return Object.fromEntries([
    ...['md5', 'sha1', 'sha256', 'sha512'].map((algorithm) => digest(algorithm, 'hex')),
    ...['sha256', 'sha512'].map((algorithm) => digest(algorithm, 'base64')),
  ]);
}

function formatUuid(bytes: Buffer): string {
  return bytes.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

const NAMESPACES = new Map([
  ['dns', 0],
  ['url', 1],
  ['oid', 2],
  ['x500', 4],
]);
const UUID = /^(?:urn:uuid:|\{(?=.*\}$))?([\da-f]{8}(-?)(?:[\da-f]{4}\2){3}[\da-f]{12})\}?$/i;

function uuidOfName(namespace: string, name: string): string {
  const known = NAMESPACES.get(namespace);
  const id = known === undefined ? UUID.exec(namespace)?.[1] : `6ba7b81${known}-9dad-11d1-80b4-00c04fd430c8`;
  if (!id) throw new FunctionError(`${quote(namespace)} is not dns, url, oid, x500 or a UUID`, 0);
  const bytes = crypto().createHash('sha1').update(id.replaceAll('-', ''), 'hex').update(name).digest();
  bytes[6] = (bytes[6]! & 0x0f) | 0x50;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return formatUuid(bytes);
}

function bcrypt(args: readonly Value[]): Value {
  if (args.length > 2) throw new FunctionError('too many arguments: it takes one or two');
  const cost = args.length > 1 ? integerAt(args, 1) : 0;
  if (cost > 31) throw new FunctionError('the cost may be at most 31', 1);
  if (Buffer.byteLength(textOf(args[0])) > 72) throw new FunctionError('the text may be at most 72 bytes long', 0);
  const salt = bcryptjs()
    .genSaltSync(cost < 4 ? 10 : cost)
    .replace('$2b$', '$2a$');
  return stringValue(bcryptjs().hashSync(textOf(args[0]), salt));
}

/** Reads the length-prefixed fields of SSH's wire format, from `start`. */
function sshFields(bytes: Buffer, start: number, count: number): [Buffer[], number] {
  const fields: Buffer[] = [];
  let at = start;
  while (fields.length < count) {
    const end = at + 4 + bytes.readUInt32BE(at);
    fields.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return [fields, at];
}

/** What `ssh-keygen` writes by default, which Node does not read. */
function openSshKey(bytes: Buffer): KeyObject {
  const [, afterCipher] = sshFields(bytes, 'openssh-key-v1\0'.length, 3);
  const [[, secret]] = sshFields(bytes, afterCipher + 4, 2);
  const [[, ...fields]] = sshFields(secret!, 8, 7);
  const [n, e, d, qi, p, q] = fields.map((field) => BigInt(`0x${field.toString('hex')}`));
  const numbers = Object.entries({ n, e, d, qi, p, q, dp: d! % (p! - 1n), dq: d! % (q! - 1n) }).map(([name, value]) => {
    const hex = value!.toString(16);
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url')];
  });
  return crypto().createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(numbers) } });
}

function readRsaKey(pem: string): KeyObject {
  const body = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)/.exec(pem)?.[1];
  try {
    const key = body
      ? openSshKey(Buffer.from(body, 'base64'))
      : crypto().createPrivateKey({ key: pem, passphrase: '' });
    if (key.asymmetricKeyType === 'rsa') return key;
  } catch {
    // One message serves every way of not being a key.
  }
  throw new FunctionError('an RSA private key in PEM form, without a passphrase, is required', 1);
}

/** Node no longer removes PKCS #1 v1.5 padding itself. */
function rsaDecrypt(ciphertext: string, pem: string): string {
  const [bytes, key] = [base64Argument(ciphertext), readRsaKey(pem)];
  try {
    const padded = crypto().privateDecrypt({ key, padding: crypto().constants.RSA_NO_PADDING }, bytes);
    const end = padded.indexOf(0, 2);
    if (padded.readUInt16BE(0) === 2 && end >= 10) return padded.toString('utf8', end + 1);
  } catch {
    // A ciphertext too long for the key fails like any other.
  }
  throw new FunctionError('the key does not decrypt the ciphertext');
}

export const cryptoFunctions: Functions = {
  ...digestFunctions('', 'str', (text) => text),
  uuidv5: textFunction(['namespace', 'name'], uuidOfName),
  uuid: textFunction([], () => formatUuid(crypto().randomBytes(16))),
  rsadecrypt: textFunction(['ciphertext', 'privatekey'], rsaDecrypt),
  bcrypt: defineFunction({
    parameters: [parameter('str', STRING)],
    variadic: numberParameter('cost'),
    returns: STRING,
    notNull: true,
    run: bcrypt,
  }),
};
