/**
 * What the Sleep Cycles backend and CLI share. It changes with them, and is no API for other packages.
 *
 * @packageDocumentation
 */
export * from './client/ClusterClient';
export * from './client/Connection';
export * from './client/KubernetesWriter';
export * from './client/endpoint';
export * from './client/kubeconfig';
export * from './compareLists';
export * from './config/DailyHours';
export * from './config/accessOf';
export * from './config/allowLists';
export type { Environment } from './config/environments';
export { NamespaceList } from './config/fields';
export { holidayParser } from './config/holidays';
export * from './config/parseDuration';
export * from './config/readConfig';
export * from './config/resourceLabels';
export * from './config/schema';
export * from './config/taskSchemas';
export type {
  PrometheusSettings,
  VisitSettings,
  WebhookSettings,
} from './config/visitSchemas';
export * from './entityRefs';
export * from './errors';
export * from './entryOf';
export * from './PersistentMap';
export * from './kubernetes/HttpRoute';
export * from './kubernetes/Ingress';
export * from './kubernetes/Namespace';
export * from './kubernetes/Node';
export * from './kubernetes/Pod';
export * from './kubernetes/Selector';
export * from './kubernetes/SelectorIndex';
export * from './kubernetes/Workload';
export * from './kubernetes/keda';
export * from './kubernetes/kinds';
export * from './kubernetes/knative';
export * from './kubernetes/objects';
export * from './kubernetes/placement';
export * from './kubernetes/requests';
export * from './kubernetes/resources';
export { RESTORE_MARK } from './kubernetes/restoreRecord';
export * from './policy/CatalogSnapshot';
export * from './policy/ClusterTuning';
export * from './policy/Dependencies';
export * from './policy/Discovery';
export * from './policy/EntityRecord';
export * from './policy/FinderIndex';
export * from './policy/Graph';
export * from './policy/Policy';
export * from './policy/PolicyChange';
export * from './policy/readEntitySettings';
export * from './policy/WorkloadFinder';
export * from './sleepers/changeWorkload';
export * from './sleepers/wakeFailedEvent';
export * from './sleepers/environments';
export * from './sleepers/marks';
export * from './sleepers/scope';
export * from './sleepers/wakeOf';
export * from './time';
export * from './timeouts';
