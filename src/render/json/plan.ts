// A plan in Terraform's JSON format, with the schedule under a key of ordo's own.

import { formatInstance, formatModule } from '../../addr/index.js';
import { FILE_VERSION, VERSION } from '../../base/version.js';
import type { Config } from '../../config/index.js';
import type { InspectedObject } from '../../engine/index.js';
import { decodeStored } from '../../engine/objects.js';
import { invokedBy, isPartial } from '../../engine/selection.js';
import type { Schedule } from '../../order/schedule.js';
import { type Change, hasChanges, type OutputChange, type Plan, schemaKey } from '../../plan/plan.js';
import type { StoredOutput } from '../../state/index.js';
import type { Jsonable, Path, Value } from '../../value/index.js';
import { sortedByName } from '../outputs.js';
import { reportedDrift } from '../plan/change.js';
import { invocationJson } from './actions.js';
import { configurationJson } from './configuration.js';
import { deferredChangesJson, laterJson } from './deferred.js';
import { addressJson, checksJson, moduleTreeJson, outputsJson, stateJson } from './state.js';
import { knownPart, sensitiveFlags, unknownFlags, unlessEmpty } from './values.js';

function pathJson(path: Path): Jsonable {
  return path.map((step) => (typeof step === 'string' ? step : step.key));
}

function identityJson(identity: Value | undefined): Jsonable {
  return identity?.kind === 'object' ? knownPart(identity) : undefined;
}

function changeJson(change: Change): object {
  const { addr, action, before, after, importing, movedFrom } = change;
  const end = change.forgetsOld ? 'forget' : 'delete';
  const replacement = change.createFirst ? ['create', end] : [end, 'create'];
  return {
    address: formatInstance(addr),
    previous_address: movedFrom && formatInstance(movedFrom),
    module_address: formatModule(addr.module) || undefined,
    ...addressJson(addr, change.provider),
    deposed: change.deposed,
    change: {
      actions: action === 'replace' ? replacement : [action],
      before: knownPart(before),
      after: knownPart(after),
      after_unknown: after.known ? {} : unknownFlags(after),
      before_sensitive: sensitiveFlags(before),
      after_sensitive: sensitiveFlags(after),
      replace_paths: unlessEmpty(change.replacePaths?.map(pathJson) ?? []),
      importing: importing && { id: importing.id, identity: identityJson(importing.identity) },
      generated_config: change.generatedConfig,
      before_identity: identityJson(change.beforeIdentity),
      after_identity: identityJson(change.afterIdentity),
    },
    action_reason: change.reason,
  };
}

function outputChangeJson({ action, before, after, beforeSensitive, afterSensitive }: OutputChange): Jsonable {
  const sensitive = beforeSensitive || afterSensitive;
  return {
    actions: [action],
    before: knownPart(before),
    after: knownPart(after),
    after_unknown: after.known ? false : unknownFlags(after),
    before_sensitive: sensitive,
    after_sensitive: sensitive,
  };
}

function plannedValuesJson({ changes, outputs }: Plan): Jsonable {
  const remaining = changes
    .filter(({ after, deposed, action }) => after.kind !== 'null' && !deposed && action !== 'forget')
    .map(({ addr, provider, schema, after, afterIdentity }) => ({
      addr,
      provider,
      schema,
      value: after,
      identity: afterIdentity,
    }));
  const planned = outputs
    .filter(({ action }) => action !== 'delete')
    .map(({ name, after, afterSensitive }): [string, StoredOutput] => [
      name,
      { value: after, sensitive: afterSensitive },
    ]);
  return { outputs: unlessEmpty(outputsJson(planned)), root_module: moduleTreeJson(remaining) };
}

function priorObjects({ priorState, schemas }: Plan): InspectedObject[] {
  return [...priorState.instances.values()].flatMap(({ addr, provider, current, deposed: older }) => {
    const schema = schemas.get(schemaKey(addr, provider));
    return [[undefined, current] as const, ...(older ?? [])].flatMap(([deposed, stored]) => {
      // An object that -target left out may not have been upgraded to its provider's schema.
      const decoded = schema && stored && decodeStored(schema, stored);
      return decoded ? [{ addr, deposed, provider, schema, stored, ...decoded }] : [];
    });
  });
}

function scheduleJson({ steps, edges, decisions, dataLosses = [], rolls = [], exemptions = [] }: Schedule): Jsonable {
  return {
    steps: steps.map((step) =>
      step.action === 'join'
        ? step
        : {
            action: step.action,
            object: step.object,
            invokes: step.invokes?.address,
            interim: step.interim && { purpose: step.interim.purpose, reason: step.interim.reason },
            if_still_there: step.ifStillThere?.action,
            follows: step.follows,
            reason: step.check?.reason,
            retries: step.retries?.map(({ rule, onError, timeoutMs }) => ({
              rule,
              on_error: onError,
              timeout_ms: timeoutMs,
            })),
          },
    ),
    edges,
    decisions: decisions.map(({ kind, object, reason, losesData }) => ({
      kind,
      object,
      reason,
      loses_data: losesData,
    })),
    data_losses: dataLosses,
    rolls,
    exemptions,
  };
}

export function planJson(plan: Plan, config: Config): Jsonable {
  const prior = priorObjects(plan);
  const previews = plan.later?.deferred.flatMap(({ preview }) => preview ?? []) ?? [];
  const schemas = [
    ...plan.schemas,
    ...[...plan.changes, ...previews].map((each) => [schemaKey(each.addr, each.provider), each.schema] as const),
  ];
  return {
    format_version: '1.2',
    terraform_version: FILE_VERSION,
    variables: unlessEmpty(
      new Map(sortedByName(plan.variables).map(([name, value]) => [name, { value: knownPart(value) }])),
    ),
    planned_values: plannedValuesJson(plan),
    resource_drift: unlessEmpty(reportedDrift(plan).map(changeJson)),
    resource_changes: plan.mode === 'refresh-only' ? undefined : unlessEmpty(plan.changes.map(changeJson)),
    deferred_changes: plan.later && deferredChangesJson(plan.later, changeJson),
    output_changes: unlessEmpty(new Map(plan.outputs.map((output) => [output.name, outputChangeJson(output)]))),
    action_invocations: plan.invocations?.map(invocationJson),
    prior_state:
      prior.length + plan.priorState.outputs.size > 0
        ? stateJson(prior, { ...plan.priorState, checks: [] })
        : undefined,
    configuration: configurationJson(config, schemas),
    relevant_attributes: unlessEmpty(
      plan.relevantAttributes.map(({ resource, path }) => ({ resource, attribute: pathJson(path) })),
    ),
    checks: checksJson(plan.checks),
    timestamp: plan.timestamp,
    applyable: hasChanges(plan),
    complete: (!isPartial(plan) || invokedBy(plan) !== undefined) && !plan.later,
    errored: false,
    ordo: {
      version: VERSION,
      schedule: scheduleJson(plan.schedule),
      later: plan.later && laterJson(plan.later),
      patterns: unlessEmpty(plan.patterns.map((each) => ({ ...each }))),
    },
  };
}
