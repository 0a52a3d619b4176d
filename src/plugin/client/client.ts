import type { Mode } from '../../addr/index.js';
import { getOrCreate } from '../../base/collections.js';
import { TERRAFORM_VERSION } from '../../base/version.js';
import { DiagnosticError, fail, hasErrors, messageOf } from '../../diag/index.js';
import { impliedType } from '../../schema/index.js';
import { DYNAMIC, NULL, nullValue, type Value } from '../../value/index.js';
import { functionSchemaOf, parameterAt, resourceSchemaOf } from '../lookup.js';
import {
  diagnosticsFromWire,
  identityFromWire,
  identityToWire,
  objectFromWire,
  objectToWire,
  pathFromWire,
  privateFromWire,
  rawStateToWire,
  timeFromWire,
  valueFromWire,
  valueToWire,
  type WireDiagnostic,
} from '../protocol/convert.js';
import * as methods from '../protocol/methods.js';
import type { ListedObject, PlanReply, Provider, ProviderDiagnostic, ProviderSchema, Reply } from '../provider.js';
import type { Connection } from './connection.js';
import type { SchemaSource } from './schema-source.js';

const capabilities = { writeOnly: true, computedBlocks: true };

/** In bytes: the largest configuration whose validation is remembered. */
const LARGEST_SHARED = 2048;

interface WireReply {
  readonly diagnostics?: readonly WireDiagnostic[];
  readonly deferred?: object;
}

/** A provider that is a plugin at the other end of `connection`. */
export function pluginClient(connection: Connection, schemas: SchemaSource): Provider {
  let preparing: Promise<ProviderSchema> | undefined;
  const ready = (): Promise<ProviderSchema> => {
    preparing ??= schemas.prepare(connection);
    return preparing;
  };

  /** Makes the call, and adds the provider's diagnostics to what `take` finds in its reply. */
  async function call<Request, Response extends object, Result>(
    method: methods.Method<Request, Response>,
    request: Request,
    take: (response: Response) => Result,
    mayDefer = false,
  ): Promise<Result & Reply> {
    const encoded = await connection.send(method, request);
    const name = (): string => method.paths[6].split('/').pop()!;
    if (!encoded)
      fail(
        'Unsupported by the provider',
        `${connection.source} does not know the call ${name()}. A newer version may.`,
      );
    let reply: Reply = { diagnostics: [] };
    try {
      const response: Response & WireReply = method.response.decode(encoded);
      reply = { diagnostics: diagnosticsFromWire(response.diagnostics) };
      if (response.deferred && !mayDefer) throw new Error('it puts off the change, which ordo did not allow');
      return Object.assign(take(response) as Result & object, reply);
    } catch (caught) {
      const detail = `The reply of ${connection.source} to ${name()} cannot be used: ${messageOf(caught)}. This is a bug in the provider.`;
      throw new DiagnosticError([
        ...reply.diagnostics,
        { severity: 'error', summary: 'Invalid reply from the provider', detail },
      ]);
    }
  }

  async function describe(mode: Mode, type: string) {
    const all = await ready();
    const schema = resourceSchemaOf(all, mode, type);
    const implied = impliedType(schema.block);
    return {
      all,
      schema,
      implied,
      encode: (value: Value) => valueToWire(value, implied),
      encodeMeta: (meta: Value = nullValue(all.meta ? impliedType(all.meta) : DYNAMIC)) =>
        all.meta && valueToWire(meta, impliedType(all.meta)),
    };
  }

  const described = new Map<string, ReturnType<typeof describe>>();
  /** The schema of one resource type, and the encoders that go with it. */
  const typed = (mode: Mode, type: string): ReturnType<typeof describe> =>
    getOrCreate(described, `${mode} ${type}`, () => describe(mode, type));

  /** Instances that differ only in what is not known yet send the same request, which the provider is asked once. */
  const validations = new Map<string, Promise<Reply>>();

  const nothing = (): object => ({});

  return {
    schema: () => schemas.schema(connection),

    async validateConfig(config) {
      return call(
        methods.VALIDATE_CONFIG,
        { config: valueToWire(config, impliedType((await ready()).config)) },
        nothing,
      );
    },

    async configure(given) {
      const config = valueToWire(given, impliedType((await ready()).config));
      // Its settings may change its verdicts.
      validations.clear();
      return call(methods.CONFIGURE, { engineVersion: TERRAFORM_VERSION, config, capabilities }, nothing);
    },

    async validateResource(mode, type, config) {
      const { encode } = await typed(mode, type);
      const request = { type, config: encode(config), capabilities: mode === 'managed' ? capabilities : undefined };
      const ask = (): Promise<Reply> => call(methods.VALIDATE_RESOURCE[mode], request, nothing);
      const bytes = request.config.msgpack!;
      if (config.known || bytes.length > LARGEST_SHARED) return ask();
      return getOrCreate(validations, `${mode} ${type} ${Buffer.from(bytes).toString('latin1')}`, ask);
    },

    async upgradeState(type, state) {
      const { implied } = await typed('managed', type);
      const request = { type, version: state.version, raw: rawStateToWire(state) };
      return call(methods.UPGRADE_STATE, request, ({ value }) => ({ value: valueFromWire(value, implied) }));
    },

    async upgradeIdentity(type, stored) {
      const { schema } = await typed('managed', type);
      const request = { type, version: stored.version, raw: rawStateToWire(stored) };
      return call(methods.UPGRADE_IDENTITY, request, ({ identity }) => ({
        value: identityFromWire(identity, schema) ?? NULL,
      }));
    },

    async read(type, current, meta) {
      const { schema, encodeMeta } = await typed('managed', type);
      const request = { type, meta: encodeMeta(meta), capabilities, ...objectToWire(current, schema) };
      return call(methods.READ, request, (response) => objectFromWire(response, schema, current.value));
    },

    async plan({ type, prior, proposed, config, meta, mayDefer, plannedPrivate }) {
      const { schema, encode, encodeMeta } = await typed('managed', type);
      // The SDK has this field for protocol 6 only.
      const keepsPrivate = (await connection.protocol()) === 6;
      const request = {
        type,
        proposed: encode(proposed),
        config: encode(config),
        meta: encodeMeta(meta),
        capabilities: { ...capabilities, deferral: mayDefer, plannedPrivate: keepsPrivate },
        plannedPrivate: keepsPrivate ? plannedPrivate : undefined,
        ...objectToWire(prior, schema),
      };
      return call(
        methods.PLAN,
        request,
        (response): Omit<PlanReply, 'diagnostics'> =>
          response.deferred
            ? { deferred: true, value: NULL, requiresReplace: [] }
            : {
                requiresReplace: response.requiresReplace?.map(pathFromWire) ?? [],
                legacy: response.legacy,
                ...objectFromWire(response, schema, prior.value),
              },
        mayDefer,
      );
    },

    async apply({ type, prior, planned, config, meta }) {
      const { schema, encode, encodeMeta } = await typed('managed', type);
      const request = {
        type,
        prior: encode(prior),
        config: encode(config),
        meta: encodeMeta(meta),
        ...objectToWire(planned, schema),
      };
      return call(methods.APPLY, request, (response) => ({
        legacy: response.legacy,
        ...objectFromWire(response, schema),
      }));
    },

    async import(type, { id, identity }) {
      const { all, schema } = await typed('managed', type);
      const request = { type, id, identity: identityToWire(identity, schema), capabilities };
      return call(methods.IMPORT, request, ({ objects = [] }) => ({
        objects: objects.map(({ type: found = type, ...object }) => ({
          type: found,
          ...objectFromWire(object, resourceSchemaOf(all, 'managed', found)),
        })),
      }));
    },

    async moveState({ source, sourceIdentity, ...move }) {
      const { schema } = await typed('managed', move.type);
      const request = {
        ...move,
        source: rawStateToWire(source),
        sourceVersion: source.version,
        sourceIdentity: sourceIdentity && rawStateToWire(sourceIdentity),
        sourceIdentityVersion: sourceIdentity?.version,
      };
      return call(methods.MOVE, request, (response) => objectFromWire(response, schema));
    },

    async readData(type, config, meta) {
      const { implied, encode, encodeMeta } = await typed('data', type);
      const request = { type, config: encode(config), meta: encodeMeta(meta), capabilities };
      return call(methods.READ_DATA, request, ({ value }) => ({ value: valueFromWire(value, implied) }));
    },

    async openEphemeral(type, config) {
      const { implied, encode } = await typed('ephemeral', type);
      return call(methods.OPEN_EPHEMERAL, { type, config: encode(config), capabilities }, (response) => ({
        value: valueFromWire(response.value, implied),
        private: privateFromWire(response.private),
        renewAt: response.renewAt && timeFromWire(response.renewAt),
      }));
    },

    renewEphemeral: (type, privateData) =>
      call(methods.RENEW_EPHEMERAL, { type, private: privateData }, (response) => ({
        private: privateFromWire(response.private),
        renewAt: response.renewAt && timeFromWire(response.renewAt),
      })),

    closeEphemeral: (type, privateData) => call(methods.CLOSE_EPHEMERAL, { type, private: privateData }, nothing),

    async planAction(type, config) {
      const { encode } = await typed('action', type);
      return call(methods.PLAN_ACTION, { type, config: encode(config), capabilities }, nothing);
    },

    async invokeAction(type, config, onProgress) {
      const { encode } = await typed('action', type);
      let reply: Reply | undefined;
      await connection.stream(methods.INVOKE_ACTION, { type, config: encode(config), capabilities }, (event) => {
        if (event.progress) onProgress(event.progress.text ?? '');
        if (event.completed) reply = { diagnostics: diagnosticsFromWire(event.completed.diagnostics) };
        return false;
      });
      const detail = `${connection.source} did not say how the action ended. This is a bug in the provider.`;
      return reply ?? fail('Invalid reply from the provider', detail);
    },

    async list({ type, config, includeResource, limit }) {
      const { encode } = await typed('list', type);
      const { schema, implied } = await typed('managed', type);
      const objects: ListedObject[] = [];
      const diagnostics: ProviderDiagnostic[] = [];
      await connection.stream(methods.LIST, { type, config: encode(config), includeResource, limit }, (event) => {
        const said = diagnosticsFromWire(event.diagnostics);
        diagnostics.push(...said);
        if (hasErrors(said)) return true;
        const identity = identityFromWire(event.identity, schema);
        if (!identity && said.length > 0) return false;
        if (!identity) throw new Error('an object has no identity');
        const value = includeResource && event.value ? valueFromWire(event.value, implied) : undefined;
        // A provider may go on past the limit.
        return objects.push({ displayName: event.displayName ?? '', identity, value }) >= limit;
      });
      return { diagnostics, objects };
    },

    async callFunction(name, values) {
      const signature = functionSchemaOf(await ready(), name);
      const args = values.map((value, i) => valueToWire(value, parameterAt(signature, i)?.type ?? DYNAMIC));
      const { value, error } = await call(methods.CALL_FUNCTION, { name, args }, (response) => ({
        value: valueFromWire(response.value, signature.returns),
        error: response.error,
      }));
      if (!error) return value;
      const parameter = error.argument === undefined ? undefined : parameterAt(signature, error.argument);
      if (parameter)
        fail('Invalid function argument', `Invalid value for "${parameter.name}" parameter: ${error.text}`);
      fail('Error in function call', error.text);
    },

    async stop() {
      // A plugin that is gone has no calls left to stop.
      if (preparing) await connection.send(methods.STOP, {}).catch(() => {});
    },

    close: () => connection.close(),
  };
}
