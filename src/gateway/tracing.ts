import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { TracingSettings } from '../config/settings.js';
import { identity } from '../core/identity.js';
import { traceContextIn } from '../core/trace-context.js';
import type { CallObserver, CallRecord } from './audit/recorder.js';

const EXPORT_TIMEOUT_MS = 3000;

/** A span for each call, below the caller's own and above the upstream's. Without settings, OTEL_* variables decide. */
export function tracer(settings: TracingSettings | undefined): CallObserver {
  const exporter = new OTLPTraceExporter({
    url: settings?.endpoint,
    headers: settings?.headers,
    timeoutMillis: EXPORT_TIMEOUT_MS,
  });
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': identity.name, 'service.version': identity.version }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const source = provider.getTracer(identity.name, identity.version);
  const propagator = new W3CTraceContextPropagator();
  const spans = new WeakMap<CallRecord, Span>();
  return {
    requestBegan(record) {
      const { call } = record;
      const parent = propagator.extract(ROOT_CONTEXT, traceContextIn(call.meta ?? {}) ?? {}, defaultTextMapGetter);
      const span = source.startSpan('tools/call', { kind: SpanKind.SERVER }, parent);
      spans.set(record, span);
      call.meta = { ...call.meta };
      propagator.inject(trace.setSpan(parent, span), call.meta, defaultTextMapSetter);
    },
    // Arguments and errors stay out: a trace goes to more readers than the audit log does.
    requestEnded({ tool, source, caller, outcome }, record) {
      const span = spans.get(record);
      const isTool = record.method === 'tools/call';
      if (source) span?.updateName(isTool ? `tools/call ${tool}` : tool);
      span?.setAttributes({
        'mcp.method.name': record.method,
        'gen_ai.tool.name': source && isTool ? tool : undefined,
        'toolpier.source': source,
        'toolpier.caller': caller,
        'toolpier.outcome': outcome,
      });
      if (outcome === 'error') span?.setStatus({ code: SpanStatusCode.ERROR });
      span?.end();
    },
    close: () => provider.shutdown(),
  };
}
