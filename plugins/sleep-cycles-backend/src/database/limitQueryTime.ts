import { Socket } from 'node:net';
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

interface PgClient {
  connection: { stream: Socket };
}

/** Cuts a connection that is not back in the pool in time, which fails its transaction. A proper close would wait for the server, and stay in the pool meanwhile. */
function limitConnectionUse({ client }: Knex, millis: number): void {
  const timers = new WeakMap<PgClient, NodeJS.Timeout>();
  client.pool.on('acquireSuccess', (_: number, pg: PgClient) =>
    timers.set(
      pg,
      setTimeout(() => pg.connection.stream.destroy(), millis).unref(),
    ),
  );
  client.pool.on('release', (pg: PgClient) => clearTimeout(timers.get(pg)));
}
