// The calls of the plugin protocol. Versions 5 and 6 differ here only in the names of some calls.
import { bool, bytes, entryOf, int, type Message, message, string } from './protobuf.js';

export type ProtocolVersion = 5 | 6;

export const MAGIC_COOKIE = {
  name: 'TF_PLUGIN_MAGIC_COOKIE',
  value: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
};

export interface Method<Request, Response> {
  readonly paths: Readonly<Record<ProtocolVersion, string>>;
  readonly request: Message<Request>;
  readonly response: Message<Response>;
}

function method<Request, Response>(
  names: string | { 5: string; 6: string },
  request: Message<Request>,
  response: Message<Response>,
): Method<Request, Response> {
  const path = (version: ProtocolVersion): string =>
    `/tfplugin${version}.Provider/${typeof names === 'string' ? names : names[version]}`;
  return { paths: { 5: path(5), 6: path(6) }, request, response };
}

export const EMPTY = message({});
export const DYNAMIC_VALUE = message({ msgpack: [1, bytes], json: [2, string] });
export const IDENTITY = message({ data: [1, DYNAMIC_VALUE] });
export const RAW_STATE = message({ json: [1, string], flatmap: [2, entryOf(string), 'repeated'] });
export const TIMESTAMP = message({ seconds: [1, int], nanos: [2, int] });
export const PATH = message({
  steps: [1, message({ name: [1, string], key: [2, string], index: [3, int] }), 'repeated'],
});
export const DIAGNOSTIC = message({ severity: [1, int], summary: [2, string], detail: [3, string], path: [4, PATH] });

const CAPABILITIES = message({
  deferral: [1, bool],
  writeOnly: [2, bool],
  plannedPrivate: [3, bool],
  computedBlocks: [4, bool],
});
const DIAGNOSTICS = message({ diagnostics: [1, DIAGNOSTIC, 'repeated'] });
const TYPED_CONFIG = message({ type: [1, string], config: [2, DYNAMIC_VALUE], capabilities: [3, CAPABILITIES] });
const UPGRADE = message({ type: [1, string], version: [2, int], raw: [3, RAW_STATE] });
const LEASE = message({ type: [1, string], private: [2, bytes] });
/** Its value is left encoded until it is needed. */
const NAMED = entryOf(bytes);

export const GET_SCHEMA = method(
  { 5: 'GetSchema', 6: 'GetProviderSchema' },
  EMPTY,
  message({
    config: [1, bytes],
    managed: [2, NAMED, 'repeated'],
    data: [3, NAMED, 'repeated'],
    diagnostics: [4, DIAGNOSTIC, 'repeated'],
    meta: [5, bytes],
    capabilities: [6, message({ planDestroy: [1, bool], schemaOptional: [2, bool], moveResourceState: [3, bool] })],
    functions: [7, NAMED, 'repeated'],
    ephemeral: [8, NAMED, 'repeated'],
    list: [9, NAMED, 'repeated'],
    action: [11, NAMED, 'repeated'],
  }),
);

export const GET_IDENTITY_SCHEMAS = method(
  'GetResourceIdentitySchemas',
  EMPTY,
  message({ identities: [1, NAMED, 'repeated'], diagnostics: [2, DIAGNOSTIC, 'repeated'] }),
);

export const GET_FUNCTIONS = method('GetFunctions', EMPTY, message({ functions: [1, NAMED, 'repeated'] }));

export const VALIDATE_CONFIG = method(
  { 5: 'PrepareProviderConfig', 6: 'ValidateProviderConfig' },
  message({ config: [1, DYNAMIC_VALUE] }),
  message({ diagnostics: [2, DIAGNOSTIC, 'repeated'] }),
);

export const CONFIGURE = method(
  { 5: 'Configure', 6: 'ConfigureProvider' },
  message({ engineVersion: [1, string], config: [2, DYNAMIC_VALUE], capabilities: [3, CAPABILITIES] }),
  DIAGNOSTICS,
);

export const VALIDATE_RESOURCE = {
  managed: method({ 5: 'ValidateResourceTypeConfig', 6: 'ValidateResourceConfig' }, TYPED_CONFIG, DIAGNOSTICS),
  data: method({ 5: 'ValidateDataSourceConfig', 6: 'ValidateDataResourceConfig' }, TYPED_CONFIG, DIAGNOSTICS),
  ephemeral: method('ValidateEphemeralResourceConfig', TYPED_CONFIG, DIAGNOSTICS),
  action: method('ValidateActionConfig', TYPED_CONFIG, DIAGNOSTICS),
  list: method('ValidateListResourceConfig', message({ type: [1, string], config: [2, DYNAMIC_VALUE] }), DIAGNOSTICS),
};

export const UPGRADE_STATE = method(
  'UpgradeResourceState',
  UPGRADE,
  message({ value: [1, DYNAMIC_VALUE], diagnostics: [2, DIAGNOSTIC, 'repeated'] }),
);

export const UPGRADE_IDENTITY = method(
  'UpgradeResourceIdentity',
  UPGRADE,
  message({ identity: [1, IDENTITY], diagnostics: [2, DIAGNOSTIC, 'repeated'] }),
);

export const READ = method(
  'ReadResource',
  message({
    type: [1, string],
    value: [2, DYNAMIC_VALUE],
    private: [3, bytes],
    meta: [4, DYNAMIC_VALUE],
    capabilities: [5, CAPABILITIES],
    identity: [6, IDENTITY],
  }),
  message({
    value: [1, DYNAMIC_VALUE],
    diagnostics: [2, DIAGNOSTIC, 'repeated'],
    private: [3, bytes],
    deferred: [4, EMPTY],
    identity: [5, IDENTITY],
  }),
);

export const PLAN = method(
  'PlanResourceChange',
  message({
    type: [1, string],
    value: [2, DYNAMIC_VALUE],
    proposed: [3, DYNAMIC_VALUE],
    config: [4, DYNAMIC_VALUE],
    private: [5, bytes],
    meta: [6, DYNAMIC_VALUE],
    capabilities: [7, CAPABILITIES],
    identity: [8, IDENTITY],
    plannedPrivate: [9, bytes],
  }),
  message({
    value: [1, DYNAMIC_VALUE],
    requiresReplace: [2, PATH, 'repeated'],
    private: [3, bytes],
    diagnostics: [4, DIAGNOSTIC, 'repeated'],
    legacy: [5, bool],
    deferred: [6, EMPTY],
    identity: [7, IDENTITY],
  }),
);

export const APPLY = method(
  'ApplyResourceChange',
  message({
    type: [1, string],
    prior: [2, DYNAMIC_VALUE],
    value: [3, DYNAMIC_VALUE],
    config: [4, DYNAMIC_VALUE],
    private: [5, bytes],
    meta: [6, DYNAMIC_VALUE],
    identity: [7, IDENTITY],
  }),
  message({
    value: [1, DYNAMIC_VALUE],
    private: [2, bytes],
    diagnostics: [3, DIAGNOSTIC, 'repeated'],
    legacy: [4, bool],
    identity: [5, IDENTITY],
  }),
);

export const IMPORT = method(
  'ImportResourceState',
  message({ type: [1, string], id: [2, string], capabilities: [3, CAPABILITIES], identity: [4, IDENTITY] }),
  message({
    objects: [
      1,
      message({ type: [1, string], value: [2, DYNAMIC_VALUE], private: [3, bytes], identity: [4, IDENTITY] }),
      'repeated',
    ],
    diagnostics: [2, DIAGNOSTIC, 'repeated'],
    deferred: [3, EMPTY],
  }),
);

export const MOVE = method(
  'MoveResourceState',
  message({
    sourceProvider: [1, string],
    sourceType: [2, string],
    sourceVersion: [3, int],
    source: [4, RAW_STATE],
    type: [5, string],
    sourcePrivate: [6, bytes],
    sourceIdentity: [7, RAW_STATE],
    sourceIdentityVersion: [8, int],
  }),
  message({
    value: [1, DYNAMIC_VALUE],
    diagnostics: [2, DIAGNOSTIC, 'repeated'],
    private: [3, bytes],
    identity: [4, IDENTITY],
  }),
);

export const READ_DATA = method(
  'ReadDataSource',
  message({ type: [1, string], config: [2, DYNAMIC_VALUE], meta: [3, DYNAMIC_VALUE], capabilities: [4, CAPABILITIES] }),
  message({ value: [1, DYNAMIC_VALUE], diagnostics: [2, DIAGNOSTIC, 'repeated'], deferred: [3, EMPTY] }),
);

export const OPEN_EPHEMERAL = method(
  'OpenEphemeralResource',
  TYPED_CONFIG,
  message({
    diagnostics: [1, DIAGNOSTIC, 'repeated'],
    renewAt: [2, TIMESTAMP],
    value: [3, DYNAMIC_VALUE],
    private: [4, bytes],
    deferred: [5, EMPTY],
  }),
);

export const RENEW_EPHEMERAL = method(
  'RenewEphemeralResource',
  LEASE,
  message({ diagnostics: [1, DIAGNOSTIC, 'repeated'], renewAt: [2, TIMESTAMP], private: [3, bytes] }),
);

export const CLOSE_EPHEMERAL = method('CloseEphemeralResource', LEASE, DIAGNOSTICS);

export const PLAN_ACTION = method(
  'PlanAction',
  TYPED_CONFIG,
  message({ diagnostics: [1, DIAGNOSTIC, 'repeated'], deferred: [2, EMPTY] }),
);

/** The reply is a stream: any number of `progress`, and then `completed`. */
export const INVOKE_ACTION = method(
  'InvokeAction',
  TYPED_CONFIG,
  message({ progress: [1, message({ text: [1, string] })], completed: [2, DIAGNOSTICS] }),
);

/** The reply is a stream, with one message for each object. */
export const LIST = method(
  'ListResource',
  message({ type: [1, string], config: [2, DYNAMIC_VALUE], includeResource: [3, bool], limit: [4, int] }),
  message({
    identity: [1, IDENTITY],
    displayName: [2, string],
    value: [3, DYNAMIC_VALUE],
    diagnostics: [4, DIAGNOSTIC, 'repeated'],
  }),
);

export const CALL_FUNCTION = method(
  'CallFunction',
  message({ name: [1, string], args: [2, DYNAMIC_VALUE, 'repeated'] }),
  message({ value: [1, DYNAMIC_VALUE], error: [2, message({ text: [1, string], argument: [2, int] })] }),
);

export const STOP = method({ 5: 'Stop', 6: 'StopProvider' }, EMPTY, EMPTY);

/** These belong to the plugin system beneath the provider protocol. */
export const SHUTDOWN_PATH = '/plugin.GRPCController/Shutdown';
export const STDIO_PATH = '/plugin.GRPCStdio/StreamStdio';
export const STDIO_CHUNK = message({ data: [2, bytes] });
