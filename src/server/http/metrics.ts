import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry as MetricRegistry } from 'prom-client';
import type { Gateway } from '../../gateway/gateway.js';

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];

/** Returns what Prometheus reads. `sessions` counts the open ones. */
export function metricsOf(gateway: Gateway, sessions: () => number): () => Promise<string> {
  const registry = new MetricRegistry();
  const registers = [registry];
  const calls = new Counter({
    name: 'toolpier_calls_total',
    help: 'Calls that have ended.',
    labelNames: ['source', 'tool', 'outcome'],
    registers,
  });
  const seconds = new Histogram({
    name: 'toolpier_call_seconds',
    help: 'How long calls took.',
    labelNames: ['source'],
    buckets: SECONDS,
    registers,
  });
  const running = new Gauge({ name: 'toolpier_calls_in_flight', help: 'Calls that are running.', registers });
  const open = new Gauge({ name: 'toolpier_sessions', help: 'HTTP sessions.', registers });
  const up = new Gauge({
    name: 'toolpier_source_up',
    help: '0 for a source that is down or starting.',
    labelNames: ['source'],
    registers,
  });
  gateway.observe({
    // A caller can make up any name, so an unknown tool gets no label of its own.
    callEnded({ source = '', tool, outcome, ms }) {
      calls.inc({ source, tool: source && tool, outcome });
      seconds.observe({ source }, ms / 1000);
    },
  });
  let isWatchingProcess = false;
  return () => {
    // Not before somebody asks, since it samples the event loop from then on.
    if (!isWatchingProcess) collectDefaultMetrics({ register: registry });
    isWatchingProcess = true;
    running.set(gateway.callsInFlight);
    open.set(sessions());
    up.reset();
    for (const { name, status } of gateway.sources)
      up.set({ source: name }, Number(!['down', 'starting'].includes(status?.().state ?? 'ready')));
    return registry.metrics();
  };
}
