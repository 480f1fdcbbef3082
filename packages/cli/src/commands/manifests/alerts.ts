import { toYaml } from './toYaml';

export const ALERT_FORMATS = ['prometheus', 'operator'] as const;

/** OpenTelemetry's Collector adds the unit to a name, and its exporter for Node does not. */
const inSeconds = (name: string, more = '') =>
  `{__name__=~"${name}(_seconds)?"${more}}`;

const LAST_SLEEP_PASS = inSeconds(
  'sleep_cycles_pass_last_success',
  ', task="sleep"',
);

const RULES = [
  {
    alert: 'SleepCyclesWakeOverdue',
    expr: 'max by (cluster) (sleep_cycles_overdue_wakes) > 0',
    summary:
      '{{ $value }} workloads on {{ $labels.cluster }} are still asleep, well past their wake time.',
  },
  {
    alert: 'SleepCyclesWakeFailed',
    expr: 'max by (cluster) (sleep_cycles_failed_wakes) > 0',
    summary:
      '{{ $value }} workloads on {{ $labels.cluster }} failed to wake. The fleet page says why.',
  },
  {
    alert: 'SleepCyclesTaskFailing',
    expr: 'max by (cluster, task) (sleep_cycles_task_failing) > 0',
    // Every first start is held up for ten minutes, while the catalog settles.
    for: '15m',
    summary:
      "The task {{ $labels.task }} does not succeed on {{ $labels.cluster }}. The cluster's Maintenance tab says why.",
  },
  {
    alert: 'SleepCyclesStalled',
    expr: [
      `time() - max by (cluster) (${LAST_SLEEP_PASS}) > 900`,
      // A replica reports no time until it has made a pass.
      `(max by (cluster) (sleep_cycles_task_enabled{task="sleep"} offset 15m) == 1 unless max by (cluster) (last_over_time(${LAST_SLEEP_PASS}[15m])))`,
      'absent(sleep_cycles_sleepers)',
    ].join(' or '),
    summary:
      'The sleep task has been held up or made no pass for 15 minutes, or Backstage is down. Some or all sleeps and wakes are missed.',
  },
  {
    alert: 'SleepCyclesClusterUnreadable',
    expr: `max by (cluster) (${inSeconds('sleep_cycles_cache_age')}) > 300`,
    summary:
      'Cluster {{ $labels.cluster }} cannot be read. Check the network and the credential.',
  },
];

/** A rule file, or the same as the Prometheus Operator's object. */
export function alerts(
  format: (typeof ALERT_FORMATS)[number],
  namespace: string,
): string {
  const rules = RULES.map(({ summary, ...rule }) => ({
    ...rule,
    for: rule.for ?? '5m',
    labels: { severity: 'warning' },
    annotations: { summary },
  }));
  const spec = { groups: [{ name: 'sleep-cycles', rules }] };
  if (format === 'prometheus') return toYaml(spec);
  const metadata = { name: 'sleep-cycles', namespace };
  return toYaml({
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'PrometheusRule',
    metadata,
    spec,
  });
}
