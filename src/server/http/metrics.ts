import {
  AggregatorRegistry,
  Counter,
  collectDefaultMetrics,
  Gauge,
  Histogram,
  Registry as MetricRegistry,
} from 'prom-client';
import type { Caller } from '../../core/caller.js';
import type { Gateway } from '../../gateway/gateway.js';

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];

/** Returns what Prometheus reads with a caller's token. `sessions` counts the open ones. */
export function metricsOf(gateway: Gateway, sessions: () => number): (caller: Caller) => Promise<string> {
  const registry = new MetricRegistry();
  /** The metrics whose labels name sources and tools. */
  const labelled = new MetricRegistry();
  const registers = [registry];
  const calls = new Counter({
    name: 'toolpier_calls_total',
    help: 'Calls that have ended.',
    labelNames: ['source', 'tool', 'outcome'],
    registers: [labelled],
  });
  const seconds = new Histogram({
    name: 'toolpier_call_seconds',
    help: 'How long calls took.',
    labelNames: ['source'],
    buckets: SECONDS,
    registers: [labelled],
  });
  const running = new Gauge({ name: 'toolpier_calls_in_flight', help: 'Calls that are running.', registers });
  const open = new Gauge({ name: 'toolpier_sessions', help: 'HTTP sessions.', registers });
  const up = new Gauge({
    name: 'toolpier_source_up',
    help: '0 for a source that is down or starting.',
    labelNames: ['source'],
    registers: [labelled],
  });
  gateway.observe({
    // A caller can make up any name, so an unknown tool gets no label of its own.
    callEnded({ source = '', tool, outcome, ms }) {
      calls.inc({ source, tool: source && tool, outcome });
      seconds.observe({ source }, ms / 1000);
    },
  });
  let isWatchingProcess = false;
  return async (caller) => {
    // Not before somebody asks, since it samples the event loop from then on.
    if (!isWatchingProcess) collectDefaultMetrics({ register: registry });
    isWatchingProcess = true;
    running.set(gateway.callsInFlight);
    open.set(sessions());
    up.reset();
    const mayKnow = gateway.view.disclosureTo(caller);
    for (const { name, status } of gateway.sources.filter((source) => mayKnow(source.name)))
      up.set({ source: name }, Number(!['down', 'starting'].includes(status?.().state ?? 'ready')));
    const shown = (await labelled.getMetricsAsJSON()).map((metric) => ({
      ...metric,
      values: metric.values.map((value) => ({ ...value, labels: withoutDenied(value.labels, mayKnow) })),
    }));
    // This adds up the series that now have the same labels, so the totals stay true.
    return `${await AggregatorRegistry.aggregate([shown]).metrics()}\n${await registry.metrics()}`;
  };
}

type Labels = Partial<Record<string, string | number>>;

function withoutDenied(labels: Labels, mayKnow: (source: string, tool?: string) => boolean): Labels {
  const { source = '', tool } = labels;
  if (mayKnow(String(source), tool?.toString())) return labels;
  return { ...labels, source: '', ...(tool !== undefined && { tool: '' }) };
}
