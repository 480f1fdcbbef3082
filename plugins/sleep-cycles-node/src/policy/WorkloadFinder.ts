import {
  AnnotationReader,
  arnsOf,
  CLOUD_RESOURCES_ANNOTATION,
  ParseError,
  Problem,
} from 'backstage-plugin-sleep-cycles-common';
import { entryOf } from '../entryOf';
import { isLabelValue, Labels, Selector } from '../kubernetes/Selector';
import { StoredRecord } from './CatalogSnapshot';
import {
  CLUSTER_ANNOTATION,
  discoveryNameOf,
  ID_ANNOTATION,
  NAMESPACE_ANNOTATION,
  SELECTOR_ANNOTATION,
} from './EntityRecord';

/** A workload, or any other object that an entity may own. */
export interface Labelled {
  namespace: string;
  labels: Labels;
}

function parseId(id: string): Selector {
  if (!isLabelValue(id.trim()))
    throw new ParseError(
      id,
      'is not a label value, so no workload can carry it',
    );
  return Selector.parse(`${ID_ANNOTATION}=${id}`);
}

const known = new WeakMap<StoredRecord, WorkloadFinder>();

/** Finds an entity's workloads as the Kubernetes plugin does, with no fallback to its name. */
export class WorkloadFinder {
  readonly selector?: Selector;
  readonly isById: boolean;
  readonly resourceIds: string[];
  readonly problems: Problem[];
  /** What the conventions look for. */
  readonly discoveryName?: string;

  static of(record: StoredRecord): WorkloadFinder {
    return entryOf(known, record, () => new WorkloadFinder(record));
  }

  constructor(readonly record: StoredRecord) {
    const reader = new AnnotationReader({ suffixes: [], knownSuffixes: [] });
    const read = (
      key: string,
      parser: (text: string) => Selector,
      lastGood?: string,
    ) =>
      (record.annotations[key]
        ? reader.parse(reader.find(record, key), parser)
        : undefined) ?? (lastGood ? parser(lastGood) : undefined);

    const bySelector = read(
      SELECTOR_ANNOTATION,
      Selector.parse,
      record.lastGoodSelector,
    );
    this.selector =
      bySelector ?? read(ID_ANNOTATION, parseId, record.lastGoodId);
    this.isById = !bySelector;
    const listed = reader.parse(
      reader.find(record, CLOUD_RESOURCES_ANNOTATION),
      // People write lists as JSON or YAML too.
      text => text.match(/[^\s,;"'[\]]+/g)?.filter(id => id !== '-'),
    );
    this.resourceIds = [...new Set([...(listed ?? []), ...arnsOf(record)])];
    this.problems = reader.problems;
    this.discoveryName = discoveryNameOf(record);
  }

  looksOn(cluster: string): boolean {
    const named = this.record.annotations[CLUSTER_ANNOTATION]?.trim();
    return !named || named === cluster;
  }

  looksIn(namespace: string, cluster: string): boolean {
    const named = this.record.annotations[NAMESPACE_ANNOTATION]?.trim();
    return (
      (!named || !namespace || named === namespace) && this.looksOn(cluster)
    );
  }

  finds(workload: Labelled, cluster: string): boolean {
    return (
      (this.selector?.matches(workload.labels) ?? false) &&
      this.looksIn(workload.namespace, cluster)
    );
  }
}
