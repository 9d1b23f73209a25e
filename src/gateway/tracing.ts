import { readFileSync } from 'node:fs';
import type { Agent } from 'node:http';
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
import { messageOf } from '../core/errors.js';
import { identity } from '../core/identity.js';
import type { Logger } from '../core/logger.js';
import { traceContextIn } from '../core/trace-context.js';
import { agentThrough } from '../system/http/node-agent.js';
import { proxyFor } from '../system/http/proxies.js';
import type { CallObserver, CallRecord } from './audit/recorder.js';

const EXPORT_TIMEOUT_MS = 3000;

/** A span for each call, below the caller's own and above the upstream's. Without settings, OTEL_* variables decide. */
export function tracer(settings: TracingSettings | undefined, log: Logger): CallObserver | undefined {
  let agent: Agent | undefined;
  try {
    agent = proxyAgent(settings);
  } catch (error) {
    // Serving matters more than traces, and they must not go round the proxy.
    log.warn(`No traces are sent. ${messageOf(error)}`);
    return undefined;
  }
  const exporter = new OTLPTraceExporter({
    url: settings?.endpoint,
    headers: settings?.headers,
    timeoutMillis: EXPORT_TIMEOUT_MS,
    httpAgentOptions: agent && (() => agent),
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

/** The exporter knows no proxies. An agent of ours replaces its own, so it must read the same certificates. */
function proxyAgent(settings: TracingSettings | undefined): Agent | undefined {
  const endpoint = settings?.endpoint ?? exporterVariable('ENDPOINT') ?? '';
  if (!URL.canParse(endpoint)) return undefined;
  const target = new URL(endpoint);
  const proxy = proxyFor(target);
  if (!proxy) return undefined;
  const files = ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY'].map(exporterVariable);
  const [ca, cert, key] = files.map((file) => file && readFileSync(file));
  return agentThrough(proxy, target, EXPORT_TIMEOUT_MS, { ca, cert, key });
}

function exporterVariable(name: string): string | undefined {
  return process.env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || process.env[`OTEL_EXPORTER_OTLP_${name}`] || undefined;
}
