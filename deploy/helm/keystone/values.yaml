# The address by which people reach Keystone. Required.
publicUrl: ""

# A Secret that you create first. It must hold KEYSTONE_DATABASE_URL and KEYSTONE_SECRET, and may hold any other
# setting, such as KEYSTONE_REDIS_URL, KEYSTONE_ADMIN_PASSWORD, KEYSTONE_METRICS_TOKEN and HTTPS_PROXY.
existingSecret: keystone

# Settings that are not secret, by variable.
settings:
  # Time for the ingress controller to hear that a pod is going.
  KEYSTONE_DRAIN_SECONDS: 10

# Where old evidence moves to. Set one of `url` and `existingClaim`, or neither to keep it all in Postgres.
archive:
  # s3://BUCKET/PREFIX or https://HOST/BUCKET/PREFIX. The Secret then holds KEYSTONE_ARCHIVE_ACCESS_KEY_ID and
  # KEYSTONE_ARCHIVE_SECRET_ACCESS_KEY.
  url: ""
  region: us-east-1
  # A ReadWriteMany claim, which every attribution-worker mounts.
  existingClaim: ""
  afterDays: 90

image:
  repository: keystone
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# What each process has, unless it says otherwise below.
defaults:
  replicas: 2
  # Above `replicas`, this adds a HorizontalPodAutoscaler.
  maxReplicas: 0
  targetCpuPercent: 70
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  nodeSelector: {}
  tolerations: []
  podAnnotations: {}
  # For a certificate authority, a policy bundle or folder sources.
  volumes: []
  volumeMounts: []

# One Deployment each. `gateway` receives clients' requests. Set an entry to null to remove it.
processes:
  gateway:
    services: [mcp-gateway, console]
    maxReplicas: 6
    resources:
      requests: { cpu: 500m }
  identity:
    services: [identity]
  governance:
    services: [governance]
  retrieval:
    services: [retrieval]
    maxReplicas: 6
    resources:
      requests: { cpu: 500m, memory: 1Gi }
      limits: { memory: 2Gi }
  attribution-worker:
    services: [attribution-worker]
  indexer:
    services: [indexer]
    replicas: 1
    resources:
      requests: { cpu: 500m, memory: 1Gi }
      limits: { memory: 4Gi }
  context-agent:
    services: [context-agent]
    replicas: 1
  collaboration:
    services: [collaboration]
    replicas: 1

ingress:
  enabled: true
  className: ""
  annotations: {}
  tlsSecret: ""
  # The pathType of /.well-known. If empty, it is ImplementationSpecific when the class is unnamed or has "nginx" in its
  # name, since ingress-nginx refuses a dot in a Prefix path, and otherwise Prefix.
  wellKnownPathType: ""

networkPolicy:
  enabled: true
  # The namespace whose pods may reach the gateway.
  ingressNamespace: traefik
  # The namespace whose pods may scrape every process.
  monitoringNamespace: monitoring
  # Beside DNS and each other. Narrow it to your Postgres, Redis, proxy, code hosts, sign-on and model providers.
  egress:
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] }

# For the Prometheus Operator. It needs KEYSTONE_METRICS_TOKEN in the Secret.
podMonitor:
  enabled: false
  labels: {}
