import type { Mode } from '../../addr/index.js';
import { diagnosticsOf } from '../../diag/index.js';
import { impliedType } from '../../schema/index.js';
import { DYNAMIC, type Value } from '../../value/index.js';
import { functionSchemaOf, parameterAt, resourceSchemaOf } from '../lookup.js';
import {
  diagnosticsToWire,
  identityFromWire,
  identityToWire,
  objectFromWire,
  objectToWire,
  pathToWire,
  privateFromWire,
  rawStateFromWire,
  timeToWire,
  valueFromWire,
  valueToWire,
  type WireDiagnostic,
  type WireValue,
} from '../protocol/convert.js';
import { frame } from '../protocol/frames.js';
import * as methods from '../protocol/methods.js';
import type { EphemeralReply, ObjectReply, Provider, ProviderSchema, Reply } from '../provider.js';
import { encodeIdentitySchemas, encodeProviderSchema } from './schema-encode.js';

/** Takes a request's message and gives the framed reply. */
export type Handler = (request: Buffer) => Promise<Buffer>;

function handle<Request, Response>(
  method: methods.Method<Request, Response>,
  answer: (request: Request) => Promise<NoInfer<Response>>,
): [string, Handler] {
  return [method.paths[6], async (request) => frame(method.response, await answer(method.request.decode(request)))];
}

/** For a reply that is a stream. It is sent in one piece, once it is complete. */
function handleStream<Request, Response>(
  method: methods.Method<Request, Response>,
  answer: (request: Request) => Promise<NoInfer<Response>[]>,
): [string, Handler] {
  const framed = (replies: Response[]): Buffer => Buffer.concat(replies.map((each) => frame(method.response, each)));
  return [method.paths[6], async (request) => framed(await answer(method.request.decode(request)))];
}

function told({ diagnostics }: Reply): { diagnostics: WireDiagnostic[] } {
  return { diagnostics: diagnosticsToWire(diagnostics) };
}

/** The calls of protocol 6, by their paths. */
export function handlersFor(provider: Provider, all: ProviderSchema): Map<string, Handler> {
  const typeOf = (mode: Mode, type: string) => impliedType(resourceSchemaOf(all, mode, type).block);
  const managed = (type: string) => resourceSchemaOf(all, 'managed', type);
  const decode = (type: string, wire?: WireValue): Value => valueFromWire(wire, typeOf('managed', type));
  const decodeMeta = (wire?: WireValue): Value | undefined => all.meta && valueFromWire(wire, impliedType(all.meta));
  const decodeConfig = (wire?: WireValue): Value => valueFromWire(wire, impliedType(all.config));
  const object = (type: string, reply: ObjectReply) => ({
    ...told(reply),
    ...objectToWire(reply, managed(type)),
    legacy: reply.legacy,
  });
  const lease = (reply: EphemeralReply) => ({
    ...told(reply),
    private: reply.private,
    renewAt: reply.renewAt && timeToWire(reply.renewAt),
  });

  return new Map([
    handle(methods.GET_SCHEMA, async () => encodeProviderSchema(all)),
    handle(methods.GET_IDENTITY_SCHEMAS, async () => encodeIdentitySchemas(all)),
    handle(methods.GET_FUNCTIONS, async () => encodeProviderSchema(all)),
    handle(methods.VALIDATE_CONFIG, async ({ config }) => told(await provider.validateConfig(decodeConfig(config)))),
    handle(methods.CONFIGURE, async ({ config }) => told(await provider.configure(decodeConfig(config)))),

    ...(['managed', 'data', 'ephemeral', 'action', 'list'] as const).map((mode) =>
      handle(methods.VALIDATE_RESOURCE[mode], async ({ type = '', config }) =>
        told(await provider.validateResource(mode, type, valueFromWire(config, typeOf(mode, type)))),
      ),
    ),

    handle(methods.UPGRADE_STATE, async ({ type = '', raw, version }) =>
      object(type, await provider.upgradeState(type, rawStateFromWire(raw, version))),
    ),

    handle(methods.UPGRADE_IDENTITY, async ({ type = '', raw, version }) => {
      const reply = await provider.upgradeIdentity(type, rawStateFromWire(raw, version));
      return { ...told(reply), identity: identityToWire(reply.value, managed(type)) };
    }),

    handle(methods.READ, async ({ type = '', meta, ...current }) =>
      object(type, await provider.read(type, objectFromWire(current, managed(type)), decodeMeta(meta))),
    ),

    handle(methods.PLAN, async ({ type = '', proposed, config, meta, plannedPrivate, ...prior }) => {
      const reply = await provider.plan({
        type,
        prior: objectFromWire(prior, managed(type)),
        proposed: decode(type, proposed),
        config: decode(type, config),
        meta: decodeMeta(meta),
        plannedPrivate: privateFromWire(plannedPrivate),
      });
      return { ...object(type, reply), requiresReplace: reply.requiresReplace.map(pathToWire) };
    }),

    handle(methods.APPLY, async ({ type = '', prior, config, meta, ...planned }) => {
      const reply = await provider.apply({
        type,
        prior: decode(type, prior),
        planned: objectFromWire(planned, managed(type)),
        config: decode(type, config),
        meta: decodeMeta(meta),
      });
      return object(type, reply);
    }),

    handle(methods.IMPORT, async ({ type = '', id, identity }) => {
      const reply = await provider.import(type, { id, identity: identityFromWire(identity, managed(type)) });
      const objects = reply.objects.map((found) => ({ type: found.type, ...objectToWire(found, managed(found.type)) }));
      return { ...told(reply), objects };
    }),

    handle(methods.MOVE, async ({ type = '', sourceProvider = '', sourceType = '', sourcePrivate, ...move }) => {
      const source = rawStateFromWire(move.source, move.sourceVersion);
      const sourceIdentity = move.sourceIdentity && rawStateFromWire(move.sourceIdentity, move.sourceIdentityVersion);
      return object(
        type,
        await provider.moveState({ type, sourceProvider, sourceType, source, sourcePrivate, sourceIdentity }),
      );
    }),

    handle(methods.READ_DATA, async ({ type = '', config, meta }) => {
      const reply = await provider.readData(type, valueFromWire(config, typeOf('data', type)), decodeMeta(meta));
      return { ...told(reply), value: valueToWire(reply.value, typeOf('data', type)) };
    }),

    handle(methods.OPEN_EPHEMERAL, async ({ type = '', config }) => {
      const reply = await provider.openEphemeral(type, valueFromWire(config, typeOf('ephemeral', type)));
      return { ...lease(reply), value: valueToWire(reply.value, typeOf('ephemeral', type)) };
    }),

    handle(methods.RENEW_EPHEMERAL, async (request) =>
      lease(await provider.renewEphemeral(request.type ?? '', request.private)),
    ),
    handle(methods.CLOSE_EPHEMERAL, async (request) =>
      told(await provider.closeEphemeral(request.type ?? '', request.private)),
    ),

    handle(methods.PLAN_ACTION, async ({ type = '', config }) =>
      told(await provider.planAction(type, valueFromWire(config, typeOf('action', type)))),
    ),

    handleStream(methods.INVOKE_ACTION, async ({ type = '', config }) => {
      const said: string[] = [];
      const reply = await provider.invokeAction(type, valueFromWire(config, typeOf('action', type)), (text) =>
        said.push(text),
      );
      return [...said.map((text) => ({ progress: { text } })), { completed: told(reply) }];
    }),

    handleStream(methods.LIST, async ({ type = '', config, includeResource = false, limit = 0 }) => {
      const reply = await provider.list({
        type,
        config: valueFromWire(config, typeOf('list', type)),
        includeResource,
        limit,
      });
      const objects = reply.objects.map(({ displayName, identity, value }) => ({
        displayName,
        identity: identityToWire(identity, managed(type)),
        value: value && valueToWire(value, typeOf('managed', type)),
      }));
      return reply.diagnostics.length > 0 ? [...objects, told(reply)] : objects;
    }),

    handle(methods.CALL_FUNCTION, async ({ name = '', args = [] }) => {
      try {
        const signature = functionSchemaOf(all, name);
        const values = args.map((wire, i) => valueFromWire(wire, parameterAt(signature, i)?.type ?? DYNAMIC));
        return { value: valueToWire(await provider.callFunction(name, values), signature.returns) };
      } catch (caught) {
        return {
          error: {
            text: diagnosticsOf(caught)
              .map(({ summary, detail }) => detail ?? summary)
              .join('\n'),
          },
        };
      }
    }),

    handle(methods.STOP, async () => {
      await provider.stop();
      return {};
    }),
  ]);
}
