# docs/kubernetes.md is the manual. Resource figures here are estimates to start from.

image:
  # Where you pushed grab-gateway, grab-search, grab-temporal, grab-ingest and grab-embed.
  registry: ""
  # The chart's appVersion if empty. A service with a GPU takes TAG-gpu.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of existing Secrets.
  pullSecrets: []

# Existing Secrets. Each key is read from `name`, unless it has a `name` of its own.
secrets:
  name: grab
  adminKey: {key: admin-key}
  internalKey: {key: internal-key}
  databaseUrl: {key: database-url}
  redisUrl: {key: redis-url}
  s3AccessKey: {key: s3-access-key}
  s3SecretKey: {key: s3-secret-key}

s3:
  url: http://minio:9000
  bucket: grab
  region: us-east-1

# Changing it re-embeds every video in the background.
encoder: siglip2-base-patch16-224
# During a change, the encoder that serves until it is over. Without it, the upgrade is refused.
previousEncoder: ""

# What a request gets if it names neither.
defaults:
  rerank: auto
  method: auto

models:
  # A claim that holds what `grab bundle` wrote. Without one, each pod downloads its models as it starts.
  existingClaim: ""
  subPath: ""

# Existing claims of video, mounted read-only in ingest and the gateway:
#   - {existingClaim: archive, mountPath: /media/archive, subPath: optional}
media: []

# An existing ConfigMap with a PEM bundle. It replaces the public roots, so include those if you need them.
privateCA:
  configMap: ""
  key: ca.crt

# More variables for every container, as strings: {GRAB_STRETCH_SECONDS: "120"}
extraEnv: {}

# An existing account. No pod calls the Kubernetes API, and none gets a token.
serviceAccountName: ""
priorityClassName: ""
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# Each of the five services, and migrate, also takes nodeSelector, tolerations and affinity.
# `scratch` is /tmp: the node's disk, or a volume for each pod if you add a storageClass.

gateway:
  replicas: 2
  maxUploadSize: 20GB
  proxyCacheSize: 5GB
  # Holds every upload in progress, and that cache. A pod that overfills it is evicted.
  scratch: {size: 50Gi}
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 2Gi}
  terminationGracePeriodSeconds: 40
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}

search:
  replicas: 2
  # A snapshot of the index passes through it, so keep it larger than the memory limit.
  scratch: {size: 10Gi}
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 4Gi}
  terminationGracePeriodSeconds: 40
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}
  gpu: {enabled: false, resource: nvidia.com/gpu, runtimeClassName: "", spare: false}

temporal:
  replicas: 2
  scratch: {size: 1Gi}
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 1Gi}
  terminationGracePeriodSeconds: 40
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}

ingest:
  replicas: 1
  # Jobs at once in each pod. Allow about a core and 0.5 GB for each.
  concurrency: 2
  scratch: {size: 4Gi}
  resources:
    requests: {cpu: "2", memory: 1536Mi}
    limits: {memory: 4Gi}
  # Long enough to finish the jobs in hand.
  terminationGracePeriodSeconds: 600
  # By grab_queue_depth. It needs KEDA, and a Prometheus that scrapes the gateway.
  autoscaling: {enabled: false, minReplicas: 1, maxReplicas: 8, jobsPerReplica: 4, prometheusUrl: ""}

embed:
  replicas: 1
  # Downloaded and converted models: room for two encoders, as there are during a change.
  scratch: {size: 12Gi}
  resources:
    requests: {cpu: "2", memory: 4Gi}
    limits: {memory: 8Gi}
  terminationGracePeriodSeconds: 40
  # With `spare`, an upgrade starts the new pod on a free GPU first. Without, it stops an old pod first.
  gpu: {enabled: false, resource: nvidia.com/gpu, runtimeClassName: "", spare: false}

migrate:
  scratch: {size: 1Gi}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

disruptionBudgets:
  enabled: true
  maxUnavailable: 1

ingress:
  enabled: false
  className: ""
  host: ""
  # An existing Secret with the host's certificate.
  tlsSecret: ""
  # Uploads are large and slow, and the gateway limits their size itself. Other controllers need their own equivalents.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the API. Empty means anyone.
  gatewayFrom: []
  # Peers that may reach the metrics ports.
  metricsFrom:
    - namespaceSelector: {}
  # Egress rules, each given only to the services that need it. Add `to` to narrow one.
  egress:
    dns:
      - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    postgres:
      - ports: [{port: 5432}]
    redis:
      - ports: [{port: 6379}]
    # Empty means the port of s3.url.
    s3: []
    # Unused with models.existingClaim.
    models:
      - ports: [{port: 443}]

monitoring:
  # These two need the Prometheus Operator. `labels` are those that your Prometheus selects by.
  serviceMonitor: {enabled: false, interval: 30s, labels: {}}
  prometheusRule:
    enabled: false
    labels: {}
    # Where your copy of docs/runbooks.md is served.
    runbookUrl: docs/runbooks.md
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

# Single-node Postgres, Redis and MinIO with random passwords, in place of `secrets` and s3.url.
# Uninstalling deletes their data.
trial:
  enabled: false
  storageClass: ""
  postgres:
    image: docker.io/library/postgres:18.1
    size: 5Gi
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}
  redis:
    image: docker.io/library/redis:8.2.2
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 256Mi}
  minio:
    image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
    size: 20Gi
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 2Gi}
