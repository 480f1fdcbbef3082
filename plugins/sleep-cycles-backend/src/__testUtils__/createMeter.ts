import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** A real meter, and a way to read one of the cluster's metrics from it. */
export function createMeter() {
  const reader = new Reader();
  const meter = new MeterProvider({ readers: [reader] }).getMeter('test');
  async function read(name, attributes = {}) {
    const { metrics } = (await reader.collect()).resourceMetrics
      .scopeMetrics[0];
    const wanted = Object.entries({ cluster: 'dev', ...attributes });
    return metrics
      .find(({ descriptor }) => descriptor.name === `sleep_cycles.${name}`)
      .dataPoints.find(point =>
        wanted.every(([key, value]) => point.attributes[key] === value),
      )?.value;
  }
  return { meter, read };
}
