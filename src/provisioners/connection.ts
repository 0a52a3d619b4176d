import { type BlockSchema, blockOf } from '../schema/index.js';
import { BOOL, NUMBER, STRING } from '../value/index.js';

const text = { type: STRING, optional: true };
const number = { type: NUMBER, optional: true };
const flag = { type: BOOL, optional: true };

export const CONNECTION_SCHEMA: BlockSchema = blockOf({
  type: text,
  host: { type: STRING, required: true },
  port: number,
  user: text,
  password: text,
  private_key: text,
  certificate: text,
  host_key: text,
  agent: flag,
  agent_identity: text,
  timeout: text,
  script_path: text,
  target_platform: text,

  bastion_host: text,
  bastion_port: number,
  bastion_user: text,
  bastion_password: text,
  bastion_private_key: text,
  bastion_certificate: text,
  bastion_host_key: text,

  proxy_scheme: text,
  proxy_host: text,
  proxy_port: number,
  proxy_user_name: text,
  proxy_user_password: text,

  // These belong to WinRM. They are accepted so that the refusal can name the real cause.
  https: flag,
  insecure: flag,
  cacert: text,
  use_ntlm: flag,
});
