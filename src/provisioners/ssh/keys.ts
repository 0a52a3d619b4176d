import { createPrivateKey, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import ssh2, { type BaseAgent, type ConnectConfig, type ParsedKey, type ServerHostKeyAlgorithm } from 'ssh2';
import { invalid } from './settings.js';

function parseKey(text: string | Buffer): ParsedKey | undefined {
  const key = ssh2.utils.parseKey(text);
  return key instanceof Error ? undefined : key;
}

function sized(...parts: (string | Buffer)[]): Buffer {
  return Buffer.concat(
    parts.flatMap((part) => {
      const size = Buffer.alloc(4);
      size.writeUInt32BE(Buffer.byteLength(part));
      return [size, Buffer.from(part)];
    }),
  );
}

function ed25519InOpenSshFormat(key: KeyObject): string {
  const { x = '', d = '' } = key.export({ format: 'jwk' });
  const [point, seed] = [Buffer.from(x, 'base64url'), Buffer.from(d, 'base64url')];
  const [checkNumbers, padding, keyCount] = [Buffer.alloc(8), Buffer.of(1, 2, 3, 4, 5), Buffer.of(0, 0, 0, 1)];
  const secret = Buffer.concat([checkNumbers, sized('ssh-ed25519', point, Buffer.concat([seed, point]), ''), padding]);
  const all = [
    Buffer.from('openssh-key-v1\0'),
    sized('none', 'none', ''),
    keyCount,
    sized(sized('ssh-ed25519', point), secret),
  ];
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${Buffer.concat(all).toString('base64')}\n-----END OPENSSH PRIVATE KEY-----`;
}

/** The SSH library does not read PKCS #8, which is what key generators tend to write. */
function fromPkcs8(text: string): ParsedKey | undefined {
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === 'ed25519') return parseKey(ed25519InOpenSshFormat(key));
    return parseKey(key.export({ format: 'pem', type: key.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1' }));
  } catch {
    return undefined;
  }
}

export function privateKeyFrom(text: string): ParsedKey {
  const key = text.includes('BEGIN PRIVATE KEY') ? fromPkcs8(text) : parseKey(text);
  if (key?.isPrivateKey()) return key;
  invalid(
    'The private key cannot be read. Give the text of a key that has no passphrase, such as file("id_ed25519"), not its path.',
  );
}

/** Accepts only this key, and so asks the server for a key of its type. */
export function pinnedTo(hostKey: string): Pick<ConnectConfig, 'hostVerifier' | 'algorithms'> {
  const key =
    parseKey(hostKey) ?? invalid('The host key cannot be read. Give it as in a .pub file: "ssh-ed25519 AAAA...".');
  const types = key.type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'] : [key.type];
  return {
    hostVerifier: (offered: Buffer) => offered.equals(key.getPublicSSH()),
    algorithms: { serverHostKey: types as ServerHostKeyAlgorithm[] },
  };
}

function keyInFile(path: string): Buffer | undefined {
  try {
    return parseKey(readFileSync(path))?.getPublicSSH();
  } catch {
    return undefined;
  }
}

/** Servers allow only a few attempts, so the key that `identity` names, by its comment or its file, is offered first. */
export function agentAt(socket: string, identity?: { readonly name: string; readonly path: string }): BaseAgent {
  const agent = ssh2.createAgent(socket);
  if (!identity) return agent;
  const wanted = keyInFile(identity.path) ?? keyInFile(`${identity.path}.pub`);
  const rank = (key: ParsedKey): number =>
    wanted?.equals(key.getPublicSSH()) ? 0 : key.comment.endsWith(identity.name) ? 1 : 2;
  const list = agent.getIdentities.bind(agent);
  agent.getIdentities = (done) =>
    list((failure, keys = []) =>
      done(
        failure,
        (keys as ParsedKey[]).sort((a, b) => rank(a) - rank(b)),
      ),
    );
  return agent;
}
