import { codeOf } from '../../../diag/index.js';
import type { BackendContext } from '../../backend.js';
import { quietly } from '../../files.js';
import { digest } from '../../journal/format.js';
import { lockLost, type Store } from '../store.js';
import { connectionOf } from './connection-string.js';
import type { PgSettings } from './index.js';
import { openSession, type Session } from './session.js';
import { ensureTable, tableName, tryLock } from './table.js';

interface Held {
  session: Session;
  /** Digests of what the row may hold if nobody else has written: the last text known, and any sent since. */
  expected: string[];
}

const UNDEFINED_TABLE = '42P01';

/** The server drops the locks of a closed session only a moment later, and the next run may be quicker. */
async function close(session: Session): Promise<void> {
  await quietly(session.query('SELECT pg_advisory_unlock_all()'));
  await quietly(session.end());
}

export function connect(settings: PgSettings, context: BackendContext): Store {
  const connection = connectionOf(settings, context.env);
  const table = tableName(connection);
  const locks = new Map<string, Held>();

  /** Reading creates nothing, so it may come before the table. */
  async function select(session: Session, query: string, values: string[]): Promise<Record<string, string>[]> {
    try {
      return (await session.query(query, values)).rows;
    } catch (caught) {
      if (codeOf(caught) === UNDEFINED_TABLE && !settings.skip_table_creation) return [];
      throw caught;
    }
  }

  async function dataOf(session: Session, workspace: string): Promise<string> {
    return (await select(session, `SELECT data FROM ${table} WHERE name = $1`, [workspace]))[0]?.data ?? '';
  }

  /** A new session, which is kept only if `accept` agrees. */
  async function sessionIf(accept: (session: Session) => Promise<boolean>): Promise<Session | undefined> {
    const session = await openSession(connection, context);
    let accepted = false;
    try {
      accepted = await accept(session);
      return accepted ? session : undefined;
    } finally {
      if (!accepted) await close(session);
    }
  }

  /** The lock goes with a broken connection. It is taken again only if nobody has written in between. */
  async function lockedSession(workspace: string, held: Held | undefined): Promise<Session> {
    if (!held) throw lockLost();
    if (await quietly(held.session.query('SELECT 1'))) return held.session;
    await quietly(held.session.end());
    const session = await sessionIf(
      async (fresh) =>
        (await tryLock(fresh, connection, workspace)) && held.expected.includes(digest(await dataOf(fresh, workspace))),
    );
    if (!session) throw lockLost();
    held.session = session;
    return session;
  }

  async function inSession<T>(
    workspace: string,
    lock: string | undefined,
    action: (s: Session) => Promise<T>,
  ): Promise<T> {
    if (lock) return action(await lockedSession(workspace, locks.get(lock)));
    const session = await openSession(connection, context);
    return action(session).finally(() => quietly(session.end()));
  }

  function remember(lock: string | undefined, text: string): void {
    if (lock) locks.get(lock)!.expected = [digest(text)];
  }

  return {
    list: () =>
      inSession('', undefined, async (session) =>
        (await select(session, `SELECT name FROM ${table}`, [])).map((row) => row.name!),
      ),

    read: (workspace, lock) =>
      inSession(workspace, lock, async (session) => {
        const text = await dataOf(session, workspace);
        remember(lock, text);
        return Buffer.from(text);
      }),

    write: (workspace, text, lock) =>
      inSession(workspace, lock, async (session) => {
        if (lock) locks.get(lock)!.expected.push(digest(text));
        else await ensureTable(session, connection, settings);
        const upsert = `INSERT INTO ${table} (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2`;
        await session.query(upsert, [workspace, text]);
        remember(lock, text);
      }),

    delete: (workspace, lock) =>
      inSession(workspace, lock, async (session) => {
        await session.query(`DELETE FROM ${table} WHERE name = $1`, [workspace]);
      }),

    async lock(workspace, { ID: id }) {
      const session = await sessionIf(async (fresh) => {
        await ensureTable(fresh, connection, settings);
        return tryLock(fresh, connection, workspace);
      });
      if (!session) return { locked: false };
      locks.set(id, { session, expected: [] });
      return { locked: true, id };
    },

    async unlock(_, id) {
      const held = locks.get(id);
      if (held) await close(held.session);
      return locks.delete(id);
    },
  };
}
