import { Override, OverrideState } from 'backstage-plugin-sleep-cycles-common';
import { fromColumn, toColumn } from './timeColumns';

export interface Row {
  id: string;
  entity_ref: string;
  cluster: string | null;
  namespace: string | null;
  namespace_uid: string | null;
  key: string | null;
  state: OverrideState;
  reason: string | null;
  created_by: string;
  created_at: number;
  starts_at: number | null;
  until: number;
}

/** The document whose revision each addition renews. */
export const LOCK = 'overrides';
// A database limits the parameters of a query.
export const ROWS_PER_QUERY = 200;

export function toOverride(row: Row): Override {
  return {
    id: row.id,
    entityRef: row.entity_ref,
    state: row.state,
    cluster: row.cluster ?? undefined,
    namespace: row.namespace ?? undefined,
    namespaceUid: row.namespace_uid ?? undefined,
    key: row.key ?? undefined,
    reason: row.reason ?? undefined,
    createdBy: row.created_by,
    createdAt: fromColumn(row.created_at)!,
    from: fromColumn(row.starts_at),
    until: fromColumn(row.until)!,
  };
}

export function toRow(override: Override): Row {
  return {
    id: override.id,
    entity_ref: override.entityRef,
    cluster: override.cluster ?? null,
    namespace: override.namespace ?? null,
    namespace_uid: override.namespaceUid ?? null,
    key: override.key ?? null,
    state: override.state,
    reason: override.reason ?? null,
    created_by: override.createdBy,
    created_at: Date.parse(override.createdAt),
    starts_at: toColumn(override.from),
    until: Date.parse(override.until),
  };
}
