import { AuthService } from '@backstage/backend-plugin-api';
import { EntityFilterQuery } from '@backstage/catalog-client';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { CatalogService } from '@backstage/plugin-catalog-node';
import {
  EntityRecord,
  Policy,
  RECORD_FIELDS,
  toRecord,
  unlessStored,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { chunk, compact } from 'lodash';

interface Fetched {
  record: EntityRecord;
  etag?: string;
  /** The last reading that listed it with that etag. */
  listedIn: number;
}

const LISTED_FIELDS = [
  'kind',
  'metadata.namespace',
  'metadata.name',
  'metadata.etag',
];
const LISTED_PER_PAGE = 2000;
const FETCHED_PER_PAGE = 500;
// An entity that brings its own etag may change and keep it, so each reading also fetches the oldest few.
const FETCHED_ANYWAY = 500;

/** Reads the entities that a filter finds. It lists their etags, and fetches those that have changed. */
export class CatalogReader {
  /** By ref, in the order in which they were fetched. */
  readonly #fetched = new Map<string, Fetched>();
  #readings = 0;

  constructor(
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
    private readonly filter: EntityFilterQuery,
  ) {}

  /** The next reading fetches it, whatever its etag. */
  forget(ref: string): void {
    this.#fetched.delete(ref);
  }

  /**
   * @param refs - Gives, after the listing, those that are also read if the filter does not find them.
   * @param stored - A record that says what the stored one does is that same object.
   */
  async read(refs: () => string[], stored: Policy): Promise<EntityRecord[]> {
    const { catalog, filter } = this;
    const options = { credentials: await this.auth.getOwnServiceCredentials() };
    const reading = ++this.#readings;
    const toFetch = new Set<string>();
    for await (const page of catalog.streamEntities(
      { filter, fields: LISTED_FIELDS, pageSize: LISTED_PER_PAGE },
      options,
    ))
      for (const entity of page) {
        const ref = stringifyEntityRef(entity);
        const known = this.#fetched.get(ref);
        if (known?.etag && known.etag === entity.metadata.etag)
          known.listedIn = reading;
        else toFetch.add(ref);
      }

    // One that was removed and added again meanwhile is listed twice.
    toFetch.forEach(ref => this.forget(ref));

    const records: EntityRecord[] = [];
    let anyway = FETCHED_ANYWAY;
    for (const [ref, known] of this.#fetched) {
      const ofStore = stored.record(ref);
      known.record = unlessStored(known.record, ofStore);
      // Another replica may have stored a later reading.
      const isDisputed = ofStore && ofStore !== known.record;
      if (known.listedIn === reading && anyway-- <= 0 && !isDisputed) {
        records.push(known.record);
        continue;
      }
      if (known.listedIn === reading) toFetch.add(ref);
      this.forget(ref);
    }
    for (const ref of refs()) if (!this.#fetched.has(ref)) toFetch.add(ref);

    for (const entityRefs of chunk([...toFetch], FETCHED_PER_PAGE)) {
      const { items } = await catalog.getEntitiesByRefs(
        { entityRefs, fields: [...RECORD_FIELDS, 'metadata.etag'] },
        options,
      );
      for (const entity of compact(items)) {
        const live = toRecord(entity);
        const record = unlessStored(live, stored.record(live.ref));
        const { etag } = entity.metadata;
        this.#fetched.set(record.ref, { record, etag, listedIn: reading });
        records.push(record);
      }
    }
    return records;
  }
}
