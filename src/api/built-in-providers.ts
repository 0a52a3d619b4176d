import { BUILTIN_PROVIDER } from '../addr/index.js';
import { FLY_SOURCES } from '../providers/fly/sources.js';

/** By `providerId`: the providers that are part of ordo, and so are never installed. */
export const BUILT_IN_PROVIDERS: ReadonlySet<string> = new Set([BUILTIN_PROVIDER, ...FLY_SOURCES]);
