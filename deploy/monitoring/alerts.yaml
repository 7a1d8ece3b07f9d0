groups:
  - name: keystone
    rules:
      - alert: KeystoneDown
        expr: absent(keystone_build_info)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Keystone process is being scraped. Check the processes, and the metrics token.
      - alert: KeystoneServiceMissing
        expr: max by (keystone_service) (keystone_service_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No live process runs {{ $labels.keystone_service }}. Start one.
      - alert: KeystoneDatabaseDown
        expr: keystone_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres, and serves nothing. Run keystone doctor there."
      - alert: KeystoneQueueDown
        expr: min(keystone_queue_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The queue does not answer. Background work is slower, and each process counts rate limits alone.
      - alert: KeystoneStorageFull
        expr: keystone_storage_full == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} refuses new content for want of room. Run keystone doctor there."
      - alert: KeystoneDiskFilling
        expr: predict_linear(keystone_disk_free_bytes[6h], 86400) < 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The disk of the data folder on {{ $labels.instance }} will be full within a day. Make room.
      - alert: KeystoneErrors
        expr: sum(rate(keystone_http_requests_total{from="client",status=~"5.."}[5m])) / sum(rate(keystone_http_requests_total{from="client"}[5m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 2% of requests fail. Search the logs for "request failed".
      - alert: KeystoneSlowRetrieval
        expr: histogram_quantile(0.95, sum by (le) (rate(keystone_http_request_duration_seconds_bucket{from="client",route=~"/api/v1/context/(agent/)?retrieve|/mcp/v1/context"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One retrieval in twenty takes over a second. Look at the event-loop delay and the database pool.
      - alert: KeystoneShedding
        expr: sum(rate(keystone_shed_requests_total[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Requests are refused because of overload. Add replicas, or find what they wait for.
      - alert: KeystoneDenials
        expr: sum(rate(keystone_denials_total[10m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The policy refuses more than one action a second. Read the denial records in the audit log.
      - alert: KeystoneSealingLate
        expr: max(keystone_sealing_age_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Records wait over a minute to be sealed. Check attribution-worker.
      - alert: KeystoneArchiveFailing
        expr: max(keystone_archives_failing) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The evidence archive cannot be written or read. Run keystone doctor where attribution-worker runs.
      - alert: KeystoneSourcesFailed
        expr: max(keystone_sources{status="failed"}) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Sources have failed to sync. Their space admins see why with keystone source list.
      - alert: KeystoneSourcesStale
        expr: max(keystone_sources_stale) > 0
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: Sources serve an old index. Check their code host and credentials.
      - alert: KeystonePurgeLate
        expr: max(keystone_sources_purging) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The content of deleted sources is still in the database. Check that an indexer runs, and its log.
      - alert: KeystoneEventLoopDelayed
        expr: nodejs_eventloop_lag_p99_seconds > 0.25 and on (instance) keystone_build_info
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is short of CPU. Add replicas."
      - alert: KeystonePoolExhausted
        expr: keystone_database_pool_waiting > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Queries on {{ $labels.instance }} wait for a connection. Check Postgres, then raise KEYSTONE_DATABASE_POOL_SIZE.
