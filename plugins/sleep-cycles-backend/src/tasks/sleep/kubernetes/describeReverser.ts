import { Explanation } from 'backstage-plugin-sleep-cycles-common';
import {
  groupOf,
  KINDS,
  pointer,
  SCALED_OBJECT,
  Workload,
} from 'backstage-plugin-sleep-cycles-node/internal';
import { dump } from 'js-yaml';

export interface Reverser extends Pick<Explanation, 'snippet'> {
  who: string;
  remedy: string;
}

/** Who undid a sleep, and the change that stops it. */
export function describeReverser(
  { type, kind, name }: Workload,
  manager: string | undefined,
  hasAutoscaler: boolean,
): Reverser {
  const paths = (
    type.asleep?.map(({ path }) => path) ?? [['spec', 'replicas']]
  ).map(path => pointer(...path));
  const fields = paths.join(', ');
  const named = (tool: string) => `${tool} (field manager "${manager}")`;

  if (manager?.startsWith('argocd')) {
    // By path and not by manager, since we give the field up after a server-side apply.
    const spec = {
      ignoreDifferences: [
        { group: groupOf(type), kind, name, jsonPointers: paths },
      ],
      syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
    };
    return {
      who: named('Argo CD'),
      remedy: `Its Application has to ignore ${fields}, and must then never sync it with Replace, which erases the saved count.`,
      snippet: dump({ spec }),
    };
  }
  const ignore = [{ paths, target: { kind, name } }];
  if (manager === 'helm-controller') {
    // With no mode, which would switch correction on for the release's other sleepers.
    return {
      who: named('Flux'),
      remedy: `If its HelmRelease corrects drift, that has to ignore ${fields}. An upgrade of the release can set it even so.`,
      snippet: dump({ spec: { driftDetection: { ignore } } }),
    };
  }
  const isCustom = !Object.hasOwn(KINDS, kind) && kind !== SCALED_OBJECT.kind;
  // A patch that removes what the manifest lacks does not build. It lacks our key, and may lack a custom kind's field or be invalid without it.
  if (manager === 'kustomize-controller' && (type.areFieldsOurs || isCustom)) {
    const otherwise = type.areFieldsOurs
      ? 'replace the nodeSelector in its manifest with a node affinity'
      : `take ${fields} out of its manifest, if its schema allows that`;
    return {
      who: named('Flux'),
      remedy: `Its Kustomization has to ignore ${fields}, with spec.ignore. Before Flux 2.9, ${otherwise}.`,
      snippet: dump({ spec: { ignore } }),
    };
  }
  if (manager === 'kustomize-controller') {
    const patch = dump([{ op: 'remove', path: paths[0] }]);
    return {
      who: named('Flux'),
      remedy: `Its Kustomization has to leave ${fields} out. The field then falls back to its default once, so set it again afterwards. From Flux 2.9, spec.ignore can name the field instead.`,
      snippet: dump({ spec: { patches: [{ target: { kind, name }, patch }] } }),
    };
  }
  if (
    hasAutoscaler &&
    (manager ?? 'kube-controller-manager') === 'kube-controller-manager'
  ) {
    const snippet = dump({
      metadata: { annotations: { 'sleep-cycles/asleep-replicas': '0' } },
    });
    return {
      who: 'Its HorizontalPodAutoscaler',
      remedy:
        'An autoscaler rests only at 0, so its entity has to ask for that count.',
      snippet,
    };
  }
  return {
    who: manager
      ? `Field manager "${manager}"`
      : 'Someone, through the scale subresource,',
    remedy: `Take ${fields} out of what that tool applies. To keep it up on purpose, use Wake.`,
  };
}
