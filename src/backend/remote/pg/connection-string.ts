// A connection string as the peers' driver reads it. Node's driver knows only URLs, and gives `sslmode` other meanings.
import querystring from 'node:querystring';
import { userName } from '../../lock.js';
import { type Env, invalid } from '../arguments.js';
import type { PgSettings } from './index.js';

export interface Connection {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly database: string;
  readonly schema: string;
  readonly table: string;
  readonly sslmode: string;
  /** The parameters that are for the server, as `-c NAME=VALUE`. */
  readonly options: string;
  readonly parameters: ReadonlyMap<string, string>;
}

/** The client's parameters, and the variables that stand in for them. */
const VARIABLES = new Map(
  Object.entries({
    host: 'PGHOST',
    port: 'PGPORT',
    user: 'PGUSER',
    password: 'PGPASSWORD',
    dbname: 'PGDATABASE',
    options: 'PGOPTIONS',
    application_name: 'PGAPPNAME',
    connect_timeout: 'PGCONNECT_TIMEOUT',
    sslmode: 'PGSSLMODE',
    sslcert: 'PGSSLCERT',
    sslkey: 'PGSSLKEY',
    sslrootcert: 'PGSSLROOTCERT',
  }),
);
const UNSUPPORTED = /^(?:ssl|gss|krb|keepalives|require|service$|hostaddr$|passfile$|target_session|channel_binding$)/;
const UNSUPPORTED_VARIABLES = ['PGSERVICE', 'PGHOSTADDR', 'PGSSLCRL', 'PGREQUIREPEER'];
const SSL_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'];
const PAIR = /\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(?!')((?:[^\s\\]|\\.)*))\s*/gsy;

function malformed(): never {
  return invalid(
    '"conn_str" must be a postgres:// URL or a list of NAME=VALUE. In a URL, percent-encode the password.',
  );
}

function fromUrl(text: string): [string, string][] {
  if (!URL.canParse(text)) malformed();
  const { hostname, port, username, password, pathname, searchParams } = new URL(text);
  const parts = { host: hostname.replace(/^\[|\]$/g, ''), port, user: username, password, dbname: pathname.slice(1) };
  return [
    ...Object.entries(parts).map(([name, part]): [string, string] => [name, querystring.unescape(part)]),
    ...searchParams,
  ];
}

function fromPairs(text: string): [string, string][] {
  const pairs = [...text.matchAll(PAIR)];
  if (pairs.reduce((length, [pair]) => length + pair.length, 0) !== text.length) malformed();
  return pairs.map(([, name, quoted, bare]) => [name!, (quoted ?? bare!).replace(/\\(.)/gs, '$1')]);
}

function parametersOf(text: string, env: Env): Map<string, string> {
  const variable = UNSUPPORTED_VARIABLES.find((name) => env[name]);
  if (variable) invalid(`ordo does not support ${variable}. Unset it, and give the connection in "conn_str".`);
  const inherited = [...VARIABLES].map(([name, from]): [string, string] => [name, env[from] ?? '']);
  const given = /^postgres(?:ql)?:\/\//.test(text) ? fromUrl(text) : fromPairs(text);
  return new Map([...inherited, ...given].filter(([, value]) => value !== ''));
}

function serverOption(name: string, value: string): string {
  if (UNSUPPORTED.test(name) || !/^[\w.]+$/.test(name))
    invalid(`ordo does not support ${JSON.stringify(name)} in "conn_str".`);
  return `-c ${name}=${value.replace(/[\s\\]/g, '\\$&')}`;
}

export function connectionOf(settings: PgSettings, env: Env): Connection {
  const parameters = parametersOf(settings.conn_str?.trim() ?? '', env);
  const host = parameters.get('host') ?? 'localhost';
  const port = Number(parameters.get('port') ?? 5432);
  if (host.includes(',')) invalid('ordo does not support several hosts in "conn_str".');
  if (!Number.isInteger(port) || port < 1 || port > 65535) invalid('The port in "conn_str" or PGPORT is not valid.');
  const sslmode = host.startsWith('/') ? 'disable' : (parameters.get('sslmode') ?? 'require');
  if (!SSL_MODES.includes(sslmode)) invalid(`"sslmode" must be one of ${SSL_MODES.join(', ')}.`);
  const forServer = [...parameters].filter(([name]) => !VARIABLES.has(name));
  const user = parameters.get('user') ?? userName();
  return {
    host,
    port,
    user,
    database: parameters.get('dbname') ?? user,
    schema: settings.schema_name || 'terraform_remote_state',
    table: settings.table_name || 'states',
    sslmode,
    options: [parameters.get('options') ?? '', ...forServer.map((pair) => serverOption(...pair))].join(' ').trim(),
    parameters,
  };
}
