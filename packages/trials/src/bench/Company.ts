import { setTimeout as delay } from 'node:timers/promises';
import { Entity, stringifyEntityRef } from '@backstage/catalog-model';
import getPort from 'get-port';
import knex, { Knex } from 'knex';
import { chunk, isMatch } from 'lodash';
import { eventually, Postgres } from 'sleep-cycles-sandbox';
import { BackendProcess, Caller, CALLERS } from '../rig/BackendProcess';
import { connected, Rig } from '../rig/Rig';
import { fillTables } from './fillTables';
import { entitiesOf, populate, SETTINGS } from './population';
import { StatusStream } from './StatusStream';

const INGEST_TIMEOUT = 30 * 60_000;

/** One cluster, the real catalog and a PostgreSQL with full tables, for so many workloads. */
export class Company {
  readonly statuses: StatusStream;
  readonly #db: Knex;

  static async start(count: number): Promise<Company> {
    const [rig, postgres, port] = await Promise.all([
      Rig.start({ hasControllers: false }),
      Postgres.start(),
      getPort({ host: '127.0.0.1' }),
    ]);
    const catalog = await rig.addBackend({
      database: { client: 'pg', connection: postgres.connection },
      catalogFor: `http://127.0.0.1:${port}/api/sleep-cycles`,
    });
    const company = new Company(count, rig, postgres, catalog, port);
    // It makes the tables.
    await (await company.#addBackend({ timezone: 'UTC' })).stop();
    await Promise.all([
      company.#ingest(entitiesOf(count)),
      populate(rig, count).then(() => fillTables(company.#db, count, rig.now)),
    ]);
    return company;
  }

  private constructor(
    readonly count: number,
    readonly rig: Rig,
    private readonly postgres: Postgres,
    private readonly catalog: BackendProcess,
    private readonly port: number,
  ) {
    this.statuses = new StatusStream(rig.admin, count);
    this.#db = knex({
      client: 'pg',
      connection: {
        ...postgres.connection,
        database: 'backstage_plugin_sleep-cycles',
      },
    });
  }

  /** The catalog asks the first replica for the keys of all, so that one must be running. */
  async addReplica({ isFirst = true, nodeFlags = [] as string[] } = {}) {
    const backend = await this.#addBackend(
      {
        ...SETTINGS,
        admins: CALLERS,
        clusters: [{ name: 'dev', auth: this.rig.auth() }],
      },
      { nodeFlags, ...(!isFirst && { port: undefined }) },
    );
    await connected(backend);
    return backend;
  }

  /** A user in a few teams, from whom the permission policy hides the other teams' entities. */
  async signIn(): Promise<Caller> {
    const { backstageIdentity } = await this.catalog.request<{
      backstageIdentity: Caller;
    }>('GET', '/../auth/guest/refresh');
    return backstageIdentity;
  }

  /** Resolves once the catalog serves the change. */
  async changeEntity(entity: Entity): Promise<void> {
    await this.catalog.call('putEntities', [entity]);
    const path = stringifyEntityRef(entity).replace(':', '/');
    await eventually(async () => {
      const { metadata } = await this.catalog.request<Entity>(
        'GET',
        `/entities/by-name/${path}`,
      );
      if (!isMatch(metadata.annotations!, entity.metadata.annotations!))
        throw new Error('The catalog has not taken the change');
    });
  }

  /** Of the plugin's copy. Asking the backend would make it read the catalog. */
  async catalogRevision(): Promise<string> {
    const { revision } = await this.#db('documents')
      .where({ key: 'catalog' })
      .first('revision');
    return revision;
  }

  async stop(): Promise<void> {
    this.statuses.stop();
    await this.rig.stop();
    await this.#db.destroy();
    await this.postgres.stop();
  }

  #addBackend(sleepCycles: object, options = {}) {
    return this.rig.addBackend({
      database: { client: 'pg', connection: this.postgres.connection },
      catalogUrl: this.catalog.url,
      port: this.port,
      sleepCycles,
      ...options,
    });
  }

  async #ingest(entities: Entity[]): Promise<void> {
    for (const some of chunk(entities, 1000))
      await this.catalog.call('putEntities', some);
    await eventually(
      async () => {
        const { totalItems } = await this.catalog.request<{
          totalItems: number;
        }>('GET', '/entities/by-query?limit=1');
        // It still joins relations up for a while after the last entity is in.
        await this.catalog.call('load');
        await delay(5000);
        const { cpu } = await this.catalog.call('load');
        if (totalItems < entities.length || cpu > 250)
          throw new Error(
            `The catalog is still busy, at ${totalItems} entities`,
          );
      },
      INGEST_TIMEOUT,
      5000,
    );
  }
}
