import { posix } from 'node:path';
import { DEFAULT_WORKSPACE } from '../../workspace.js';
import { type Env, invalid, webUrl } from '../arguments.js';
import type { S3Settings } from './arguments.js';

const OLDER_ENDPOINTS = { s3: 'endpoint', dynamodb: 'dynamodb_endpoint', sts: 'sts_endpoint' } as const;

export function workspacePrefix({ workspace_key_prefix: prefix = 'env:' }: S3Settings): string {
  return prefix && `${prefix}/`;
}

export function objectKey(settings: S3Settings, workspace: string): string {
  return workspace === DEFAULT_WORKSPACE
    ? settings.key
    : posix.join(workspacePrefix(settings), workspace, settings.key);
}

/** Undefined leaves the choice to the SDK, which also reads `AWS_ENDPOINT_URL` and the profile. */
export function endpointOf(service: keyof typeof OLDER_ENDPOINTS, settings: S3Settings, env: Env): string | undefined {
  const [older, upper] = [OLDER_ENDPOINTS[service], service.toUpperCase()];
  const given = settings.endpoints?.[service];
  if (given && settings[older]) invalid(`"endpoints.${service}" and "${older}" exclude each other. Set only one.`);
  const address = given || settings[older] || env[`AWS_ENDPOINT_URL_${upper}`] || env[`AWS_${upper}_ENDPOINT`];
  return address
    ? webUrl(`endpoints.${service}`, address.includes('://') ? address : `https://${address}`).href
    : undefined;
}
