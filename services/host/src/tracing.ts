import { readFileSync } from 'node:fs';
import { type Settings, VERSION } from '@keystone/contracts';
import type { Tracer } from '@keystone/http';
import { operatorAgent } from '@keystone/remotes/node-agent';
import { defaultTextMapGetter, ROOT_CONTEXT, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { Logger } from 'pino';

const KINDS = { server: SpanKind.SERVER, internal: SpanKind.INTERNAL };

/** The SDK applies these variables only to an agent of its own. */
function pemIn(suffix: string): string | undefined {
  const file = process.env[`OTEL_EXPORTER_OTLP_TRACES_${suffix}`] || process.env[`OTEL_EXPORTER_OTLP_${suffix}`];
  return file ? readFileSync(file, 'utf8') : undefined;
}

/** The SDK reads the other `OTEL_*` variables itself: headers, the sampler, batching and resource attributes. */
export function startTracing(url: string, settings: Settings, log: Logger): { tracer: Tracer; stop(): Promise<void> } {
  const report = (err: unknown): void => log.warn({ err }, 'traces were not exported');
  setGlobalErrorHandler(report);
  const own = { 'service.name': ['keystone', ...settings.service].join('-'), 'service.version': VERSION };
  const httpAgentOptions = async () =>
    operatorAgent(settings, new URL(url), {
      ca: pemIn('CERTIFICATE'),
      cert: pemIn('CLIENT_CERTIFICATE'),
      key: pemIn('CLIENT_KEY'),
    });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes(own).merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url, httpAgentOptions }))],
  });
  const spans = provider.getTracer('keystone', VERSION);
  const propagator = new W3CTraceContextPropagator();

  const tracer: Tracer = (name, kind, traceparent) => {
    const parent = propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
    const span = spans.startSpan(name, { kind: KINDS[kind] }, parent);
    const { traceId, spanId, traceFlags } = span.spanContext();
    return {
      traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
      end(attributes, failed): void {
        if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
        span.setAttributes(attributes).end();
      },
    };
  };
  return { tracer, stop: () => provider.shutdown().catch(report) };
}
