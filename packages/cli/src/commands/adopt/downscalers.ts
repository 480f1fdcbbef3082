import {
  AUTOSCALERS,
  BUDGETS,
  GATEWAYS,
  INGRESSES,
  SERVICES,
  KubernetesObject,
  RawWorkload,
  Resource,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { Step } from '../../cluster/ClusterSession';
import { Claim } from './Claim';

export const ORIGINAL = 'downscaler/original-replicas';
const ORIGINAL_PAUSE = 'downscaler/original-pause-replicas';
const NODE_SELECTORS = [
  'downscaler/match-none',
  'kube-downscaler-non-existent',
];

/** What the downscalers also change, and Sleep Cycles does not. */
export const DOWNSCALER_ONLY: Resource[] = [
  AUTOSCALERS,
  BUDGETS,
  { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs' },
  SERVICES,
  INGRESSES,
  GATEWAYS,
];

/** py-kube-downscaler and GoKubeDownscaler share the annotation. */
export function downscalerClaim({
  metadata,
  spec,
}: RawWorkload): Claim | undefined {
  const { [ORIGINAL]: original, [ORIGINAL_PAUSE]: pause } =
    metadata.annotations ?? {};
  const held = NODE_SELECTORS.filter(
    key => spec?.template?.spec?.nodeSelector?.[key],
  );
  // Older versions of GoKubeDownscaler stop a DaemonSet with the selector alone.
  if (original === undefined && held.length === 0) return undefined;
  // -1 is a ScaledObject that was not paused.
  const count = [pause, original].find(text => /^\d{1,9}$/.test(text ?? ''));
  return {
    from: 'the downscaler',
    count: count ? Number(count) : undefined,
    cleanup: {
      metadata: { annotations: { [ORIGINAL]: null, [ORIGINAL_PAUSE]: null } },
      ...(held.length > 0 && {
        spec: {
          template: {
            spec: {
              nodeSelector: Object.fromEntries(held.map(key => [key, null])),
            },
          },
        },
      }),
    },
  };
}

export function reportLeftOver({
  metadata,
}: KubernetesObject): Step | undefined {
  const original = metadata.annotations?.[ORIGINAL];
  if (original === undefined) return undefined;
  return {
    skipped: `Sleep Cycles does not change this kind. Restore its earlier value, ${JSON.stringify(original)}, by hand, and remove ${ORIGINAL}.`,
    isFailure: true,
  };
}
