import { MINUTE } from 'backstage-plugin-sleep-cycles-node/internal';
import { Knex } from 'knex';

/**
 * Fails a query that gets no answer, and drops its connection. Backstage sets no limit, so a
 * connection that a failover has cut would hold a task's pass up for good.
 */
export function limitQueryTime(db: Knex, millis = MINUTE): void {
  // A change to the schema has no such method.
  db.on('start', (query: Partial<Knex.QueryBuilder>) =>
    query.timeout?.(millis),
  );
  // Knex cannot limit BEGIN and COMMIT. SQLite has no network, and may lose its data with its connection.
  if (db.client.dialect === 'postgresql') limitConnectionUse(db, 2 * millis);
}

/** Closes a connection that is not back in the pool in time, which fails its transaction. */
function limitConnectionUse({ client }: Knex, millis: number): void {
  const timers = new WeakMap<object, NodeJS.Timeout>();
  client.pool.on('acquireSuccess', (_: number, connection: object) =>
    timers.set(
      connection,
      setTimeout(() => client.destroyRawConnection(connection), millis).unref(),
    ),
  );
  client.pool.on('release', (connection: object) =>
    clearTimeout(timers.get(connection)),
  );
}
