import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { Capacity } from 'backstage-plugin-sleep-cycles-common';
import { sumBy } from 'lodash';

const DECIMAL = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
};
const BINARY = {
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
};
const SCALES: Record<string, number> = { '': 1, ...DECIMAL, ...BINARY };

export function parseQuantity(quantity: string | number = 0): number {
  const [, amount, suffix] = /^(.*?)([a-zA-Z]*)$/.exec(String(quantity))!;
  return Number(amount) * SCALES[suffix] || 0;
}

function requestOf(name: string, spec: Partial<V1PodSpec>): number {
  const of = ({ resources }: V1Container) =>
    parseQuantity(resources?.requests?.[name] ?? resources?.limits?.[name]);
  let [sidecars, mostAtStart] = [0, 0];
  for (const container of spec.initContainers ?? []) {
    mostAtStart = Math.max(mostAtStart, sidecars + of(container));
    if (container.restartPolicy === 'Always') sidecars += of(container);
  }
  const ofContainers = Math.max(
    sidecars + sumBy(spec.containers, of),
    mostAtStart,
  );
  const { requests, limits } = spec.resources ?? {};
  return (
    parseQuantity(requests?.[name]) ||
    ofContainers ||
    parseQuantity(limits?.[name])
  );
}

/** What the scheduler reserves for one pod. A limit with no request counts as one. */
export function requestsOf(spec: Partial<V1PodSpec> = {}): Capacity {
  return {
    cpu: requestOf('cpu', spec),
    memoryGib: requestOf('memory', spec) / BINARY.Gi,
  };
}
