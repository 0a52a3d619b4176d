import type { Mode } from '../addr/index.js';
import type { Diagnostic } from '../diag/index.js';
import type { BlockSchema, ResourceSchema } from '../schema/index.js';
import type { Path, Type, Value } from '../value/index.js';

export interface ProviderDiagnostic extends Diagnostic {
  readonly path?: Path;
}

export interface Reply {
  readonly diagnostics: readonly ProviderDiagnostic[];
}

export interface FunctionParameter {
  readonly name: string;
  readonly type: Type;
  readonly allowNull: boolean;
  readonly allowUnknown: boolean;
  readonly description?: string;
}

export interface FunctionSchema {
  readonly parameters: readonly FunctionParameter[];
  readonly variadic?: FunctionParameter;
  readonly returns: Type;
  readonly summary?: string;
  readonly description?: string;
}

/** Entries are decoded on first use, since a large provider has thousands. */
export interface ProviderSchema {
  readonly config: BlockSchema;
  readonly meta?: BlockSchema;
  readonly capabilities: { readonly planDestroy: boolean; readonly moveResourceState: boolean };
  resource(mode: Mode, type: string): ResourceSchema | undefined;
  resourceTypes(mode: Mode): Iterable<string>;
  function(name: string): FunctionSchema | undefined;
  functionNames(): Iterable<string>;
}

/** A remote object as its provider sees it. `value` is null if there is none. */
export interface ProviderObject {
  readonly value: Value;
  readonly private?: Uint8Array;
  readonly identity?: Value;
}

export interface ObjectReply extends Reply, ProviderObject {
  /** The provider's SDK cannot keep the protocol's promises about values, so they are not enforced. */
  readonly legacy?: boolean;
}

/** A copy that a stopped apply made, and that nothing has used. */
export interface SpareCopy extends ProviderObject {
  /** Its `id` attribute. */
  readonly id: string;
}

export interface ReadReply extends ObjectReply {
  /** Those of the object that was read. The plan deletes each that the state lacks. Only inside ordo's process. */
  readonly spares?: readonly SpareCopy[];
  /** As in a plan's reply, for an object that the plan deletes or leaves out. */
  readonly down?: boolean;
}

export interface PlanRequest {
  readonly type: string;
  readonly prior: ProviderObject;
  readonly proposed: Value;
  readonly config: Value;
  readonly meta?: Value;
  /** When an apply plans again: the private data of the first plan, from which a provider can repeat a random value. */
  readonly plannedPrivate?: Uint8Array;
  /** The object is replaced whatever the reply, as with `-replace`. The plugin protocol cannot carry this. */
  readonly replacing?: boolean;
  /** The provider may answer `deferred` in place of a plan. */
  readonly mayDefer?: boolean;
  /** The engine can keep the old object until its replacement is made, so `copies` is on offer. Only inside ordo's process. */
  readonly mayCopy?: boolean;
}

/** The replacement that was made as a copy of an object, as the last refresh found it. */
export interface Copy {
  /** Its `id` attribute. */
  readonly id: string;
  /** One that has been `used` may hold data that its source lacks. */
  readonly status: 'unused' | 'used' | 'gone';
  /** Its source has been used since it was made, and may hold data that the copy lacks. */
  readonly outdated?: boolean;
}

export interface PlanReply extends ObjectReply {
  /** It cannot plan this until something else has happened. The rest of the reply means nothing. */
  readonly deferred?: boolean;
  readonly requiresReplace: readonly Path[];
  /** The replacement will start with the old object's data. The old one's delete must fail unless that copy is complete. */
  readonly copies?: boolean;
  /** The existing object is out of service, so it uses up some of a roll's limit. Absent if the provider cannot tell. */
  readonly down?: boolean;
  /** In the plan of a delete. */
  readonly copy?: Copy;
}

export interface ApplyRequest {
  readonly type: string;
  readonly prior: Value;
  readonly planned: ProviderObject;
  readonly config: Value;
  readonly meta?: Value;
  /** For providers inside ordo's process: says what a long step is waiting for. */
  readonly progress?: (message: string) => void;
  /** For a create whose plan said `copies`: the object to copy. */
  readonly source?: ProviderObject;
  /** Stores private data for `source`, or for the object of an update. It resolves once no crash can lose that. */
  readonly savePrivate?: (data: Uint8Array | undefined) => Promise<void>;
  /** For a create: the planned values of the objects of a type that depend on its block. */
  readonly users?: (type: string) => readonly Value[];
  /** For a create that an earlier run may have begun, or a copy if it may have begun that of a user. An object that it made would have an id that the state lacks. */
  readonly interrupted?: { isTracked(id: string): boolean };
}

export interface ApplyReply extends ObjectReply {
  /** The private data of the request's `source` from now on. It is stored in one record with the new object. */
  readonly sourcePrivate?: Uint8Array;
}

/** Attributes as a state file holds them. */
export interface RawState {
  readonly version: number;
  readonly json?: string;
  readonly flatmap?: ReadonlyMap<string, string>;
}

export interface MoveRequest {
  readonly sourceProvider: string;
  readonly sourceType: string;
  readonly source: RawState;
  readonly sourcePrivate?: Uint8Array;
  readonly sourceIdentity?: RawState;
  readonly type: string;
}

export interface EphemeralReply extends Reply {
  readonly private?: Uint8Array;
  readonly renewAt?: Date;
}

export interface ListRequest {
  readonly type: string;
  readonly config: Value;
  /** Asks for each object's attributes as well as its identity. */
  readonly includeResource: boolean;
  readonly limit: number;
}

export interface ListedObject {
  readonly displayName: string;
  readonly identity: Value;
  /** Absent unless it was asked for. */
  readonly value?: Value;
}

/**
 * One running provider, holding at most one configuration. Marks on arguments are ignored, and replies have none.
 * What the provider refuses comes back in `diagnostics`; a crash or a broken connection throws a `DiagnosticError`.
 */
export interface Provider {
  schema(): Promise<ProviderSchema>;
  validateConfig(config: Value): Promise<Reply>;
  configure(config: Value): Promise<Reply>;
  validateResource(mode: Mode, type: string, config: Value): Promise<Reply>;
  upgradeState(type: string, state: RawState): Promise<Reply & { readonly value: Value }>;
  upgradeIdentity(type: string, identity: RawState): Promise<Reply & { readonly value: Value }>;
  read(type: string, current: ProviderObject, meta?: Value): Promise<ReadReply>;
  plan(request: PlanRequest): Promise<PlanReply>;
  apply(request: ApplyRequest): Promise<ApplyReply>;
  import(
    type: string,
    key: { readonly id?: string; readonly identity?: Value },
  ): Promise<Reply & { readonly objects: readonly (ProviderObject & { readonly type: string })[] }>;
  moveState(request: MoveRequest): Promise<ObjectReply>;
  /** The protocol has no `address`, so only a provider that runs inside ordo is told which instance reads. */
  readData(type: string, config: Value, meta?: Value, address?: string): Promise<Reply & { readonly value: Value }>;
  openEphemeral(type: string, config: Value): Promise<EphemeralReply & { readonly value: Value }>;
  renewEphemeral(type: string, privateData?: Uint8Array): Promise<EphemeralReply>;
  closeEphemeral(type: string, privateData?: Uint8Array): Promise<Reply>;
  planAction(type: string, config: Value): Promise<Reply>;
  invokeAction(type: string, config: Value, progress: (message: string) => void): Promise<Reply>;
  /** Gives at most `limit` existing objects of a managed resource type. */
  list(request: ListRequest): Promise<Reply & { readonly objects: readonly ListedObject[] }>;
  /** Throws a `DiagnosticError` if the function fails. */
  callFunction(name: string, args: readonly Value[]): Promise<Value>;
  /** Asks the calls in flight to end soon. */
  stop(): Promise<void>;
  close(): Promise<void>;
}

/** Starts a fresh, unconfigured instance of one provider. */
export type ProviderFactory = () => Provider;
