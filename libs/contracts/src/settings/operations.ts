import { z } from 'zod';
import { count, MB, webUrl } from './kinds.ts';

export const operationSettings = {
  metricsToken: z
    .string()
    .min(16)
    .optional()
    .describe('The bearer token that reads `/metrics`; if unset, only this machine may, and not behind a proxy'),
  otlpEndpoint: webUrl().optional().meta({
    variable: 'OTEL_EXPORTER_OTLP_ENDPOINT',
    description: 'An OpenTelemetry collector that takes OTLP over HTTP; no traces if unset',
  }),
  otlpTracesEndpoint: webUrl().optional().meta({
    variable: 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT',
    description: "The full URL for traces, where it is not the collector's `/v1/traces`",
  }),
  maxRequestsInFlight: count(1024).describe('How many requests one process works on at once, before it answers 503'),
  maxUploadBytesInFlight: count(256 * MB).describe(
    'How many bytes of uploads one process holds at once; one caller may have a quarter, and the rest wait',
  ),
  requestTimeoutMs: count(120_000).describe('How long a client may take to send one request'),
  databaseTimeoutMs: count(60_000).describe('How long Postgres may take over one statement'),
  diskReserveBytes: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe(
      "The free space on the data folder's disk below which new content is refused; if unset, a twentieth of the disk, from 32 to 512 MB",
    ),
  databaseMaxBytes: z.coerce
    .number()
    .int()
    .positive()
    .optional()
    .describe('The size of the database at which new content is refused; no limit if unset'),
  drainSeconds: z.coerce
    .number()
    .min(0)
    .optional()
    .describe('How long a stopping process keeps serving while `/readyz` fails; if unset, 3 on Postgres and else 0'),
  stopTimeoutSeconds: count(20).describe('How long it then waits for requests in flight'),
};
