// The Fly.io provider, on the Machines REST API. It stands in for both fly-apps/fly and andrewbaxter/fly.

import type { Env } from '../../base/environment.js';
import { fail } from '../../diag/index.js';
import { defineProvider, type Provider } from '../../plugin/index.js';
import { type BlockSchema, impliedType, type ResourceSchema } from '../../schema/index.js';
import { Client, type FlySession, openSession } from './client/index.js';
import { type Clock, REAL_CLOCK } from './clock.js';
import { type Dialect, schemaOf, toPlain, toValue } from './fields.js';
import { ManagedType } from './managed.js';
import { shapeProblems } from './planning.js';
import type { DataSource, Resource } from './resource.js';
import { app } from './resources/app.js';
import { cert } from './resources/cert.js';
import { appData, certData, ipData, volumeData } from './resources/data-sources.js';
import { ip } from './resources/ip.js';
import { machine } from './resources/machine.js';
import { volume } from './resources/volume.js';
import { connectionFrom, SETTINGS, settingsWarnings } from './settings.js';

export interface FlyOptions {
  /** One of `FLY_SOURCES`, with or without a registry's host. It chooses the attribute names. */
  readonly source: string;
  readonly env: Env;
  readonly clock?: Clock;
  /** It serves another engine than ordo. */
  readonly isPlugin?: boolean;
}

const RESOURCES = { fly_app: app, fly_cert: cert, fly_ip: ip, fly_machine: machine, fly_volume: volume };

function dataSources(dialect: Dialect): Record<string, DataSource> {
  const fly_ip = ipData(dialect === 'fork' ? 'id' : 'address');
  return { fly_app: appData, fly_cert: certData, fly_ip, fly_volume: volumeData };
}

function schemasOf(types: ReadonlyMap<string, { block: BlockSchema }>): Record<string, ResourceSchema> {
  return Object.fromEntries([...types].map(([type, { block }]) => [type, { version: 0, block }]));
}

function lookUp<T>(types: ReadonlyMap<string, T>, type: string): T {
  return types.get(type) ?? fail('Invalid resource type', `The Fly.io provider has no "${type}".`);
}

export function flyProvider({ source, env, clock = REAL_CLOCK, isPlugin = false }: FlyOptions): Provider {
  const dialect = source.toLowerCase().endsWith('andrewbaxter/fly') ? 'fork' : 'original';
  const managed = new Map(
    Object.entries(RESOURCES).map(([type, resource]) => [
      type,
      new ManagedType(dialect, resource as unknown as Resource),
    ]),
  );
  const data = new Map(
    Object.entries(dataSources(dialect)).map(([type, one]) => [type, { ...one, block: schemaOf(dialect, one.fields) }]),
  );
  const stop = new AbortController();
  let session: FlySession | undefined;

  function client(progress?: (message: string) => void): Client {
    if (session) return new Client(session, progress);
    fail(
      'Fly.io provider is not configured yet',
      'fly_api_token or fly_http_endpoint is not known until apply. Apply what it depends on first, with -target.',
    );
  }

  return defineProvider(
    { config: schemaOf(dialect, SETTINGS), managed: schemasOf(managed), data: schemasOf(data), planDestroy: true },
    {
      async configure(config) {
        const settings = toPlain(SETTINGS, config);
        const connection = connectionFrom(settings, env);
        session = connection && openSession(connection, clock, stop.signal, isPlugin);
        return { diagnostics: settingsWarnings(settings) };
      },
      validateResource: async (mode, type, config) => ({
        diagnostics: mode === 'managed' ? lookUp(managed, type).validate(config) : [],
      }),
      upgradeState: async (type, state) => ({ value: lookUp(managed, type).upgrade(state), diagnostics: [] }),
      import: async (type, { id = '' }) => ({
        objects: [{ type, ...lookUp(managed, type).import(id) }],
        diagnostics: [],
      }),
      read: async (type, current) => lookUp(managed, type).read(client(), current),
      plan: async (request) => lookUp(managed, request.type).plan(request),
      apply: async (request) => lookUp(managed, request.type).apply(() => client(request.progress), request),
      async readData(type, value) {
        const { fields, block, read } = lookUp(data, type);
        const config = toPlain(fields, value);
        const [problem] = shapeProblems(fields, config);
        if (problem) fail('Invalid attribute value', problem.detail);
        return { value: toValue(dialect, fields, impliedType(block), await read(client(), config)), diagnostics: [] };
      },
      stop: async () => stop.abort(),
      close: async () => stop.abort(),
    },
  );
}
