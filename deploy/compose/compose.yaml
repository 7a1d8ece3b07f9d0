# The split topology on one machine. Its variables come from .env: see docs/deployment.md.
name: keystone

x-keystone: &keystone
  image: keystone:0.2.0
  pull_policy: never
  restart: unless-stopped
  # Any other setting in .env reaches every process.
  env_file: .env
  environment:
    KEYSTONE_DATABASE_URL: postgres://keystone:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/keystone
    KEYSTONE_REDIS_URL: redis://redis:6379
    KEYSTONE_SECRET: ${KEYSTONE_SECRET:?Set it in .env}
    KEYSTONE_PUBLIC_URL: &public-url ${KEYSTONE_PUBLIC_URL:-http://localhost:4680}
    KEYSTONE_TRUSTED_PROXIES: &subnet ${SUBNET:-172.29.46.0/24}
    # Longer than the proxy's health-check interval.
    KEYSTONE_DRAIN_SECONDS: "6"
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 45s
  logging: &logging
    driver: local

services:
  migrate:
    <<: *keystone
    build: { context: ../.., dockerfile: deploy/Dockerfile }
    command: [migrate]
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }

  # The gateways have a name each, so that the proxy can check each without access to Docker's socket.
  gateway-1: &gateway
    <<: *keystone
    command: [serve, --service, mcp-gateway, console]
  gateway-2: *gateway

  identity:
    <<: *keystone
    command: [serve, --service, identity]
  governance:
    <<: *keystone
    command: [serve, --service, governance]
  retrieval:
    <<: *keystone
    command: [serve, --service, retrieval]
    deploy: { replicas: 2 }
  attribution-worker:
    <<: *keystone
    command: [serve, --service, attribution-worker]
    deploy: { replicas: 2 }
  indexer:
    <<: *keystone
    command: [serve, --service, indexer]
    volumes: ["clones:/data"]
  context-agent:
    <<: *keystone
    command: [serve, --service, context-agent]
  collaboration:
    <<: *keystone
    command: [serve, --service, collaboration]

  proxy:
    image: traefik:v3.7
    restart: unless-stopped
    # The access log stays off, because it would record `?key=`.
    command:
      - --entrypoints.public.address=:8080
      - --entrypoints.public.transport.respondingtimeouts.readtimeout=120s
      - --providers.file.filename=/etc/keystone/routes.yaml
      - --global.checknewversion=false
      - --global.sendanonymoususage=false
    environment:
      KEYSTONE_PUBLIC_URL: *public-url
      # Docker can put its client's proxy in every container, and Traefik would then reach the gateways through it.
      NO_PROXY: "*"
    ports: ["${LISTEN:-127.0.0.1:4680}:8080"]
    volumes: ["./proxy:/etc/keystone:ro"]
    depends_on: [gateway-1, gateway-2]
    logging: *logging

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: keystone
      POSTGRES_DB: keystone
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that sets the database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=keystone]
      interval: 2s
      retries: 30
    logging: *logging

  # Nothing in Redis has to survive a restart.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    logging: *logging

networks:
  default:
    ipam:
      config:
        - subnet: *subnet

volumes:
  postgres:
  clones:
