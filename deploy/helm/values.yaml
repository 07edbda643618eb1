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
  # Read only with oidc.issuer, and with sources.s3.url. A trial doesn't make these.
  oidcClientSecret: {key: oidc-client-secret}
  sourceS3AccessKey: {key: source-s3-access-key}
  sourceS3SecretKey: {key: source-s3-secret-key}
  # Read only with answers.withKey.
  answerKey: {key: answer-key}

s3:
  url: http://minio:9000
  bucket: grab
  region: us-east-1

# Changing it re-embeds every video in the background.
encoder: siglip2-base-patch16-224
# During a change, the encoder that serves until it is over. Without it, the upgrade is refused.
previousEncoder: ""

# What is indexed beside the pictures. One that is added later is filled in.
layers: [visual, speech, text]
speech:
  # openai/whisper-base at first. Changing it transcribes every video again, in the background.
  model: ""
  # A code, such as de. If empty, it is detected.
  language: ""

# A vision-language model that proposes answers. Frames and words are sent to it, and to nothing without it.
answers:
  # An OpenAI-compatible API: http://vllm.models:8000/v1
  url: ""
  model: ""
  withKey: false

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

sources:
  # Where a source may be: folders of `media`, and s3://bucket or s3://bucket/prefix. With none, sources are off.
  roots: []
  # How long a file in a folder must stay as it is before it is indexed.
  settleSeconds: 10
  # The server of those buckets. If empty, GRAB's own, with its keys.
  s3: {url: "", region: us-east-1}

# Where browsers find GRAB. If empty, https:// and ingress.host, provided that the ingress has a tlsSecret.
publicUrl: ""
# Other sites whose pages may call the API: [https://assets.example.com]
corsOrigins: []
# For each key or user, over all of the gateway's replicas. A key can have its own.
requestsPerMinute: 6000
# How long a deleted video can be restored. With 0, it is purged at once.
restoreDays: 30

# Single sign-on, which is off without an issuer. It needs publicUrl.
oidc:
  issuer: ""
  clientId: ""
  # A public client has no secret, so secrets.oidcClientSecret is not read.
  publicClient: false
  # Of bearer tokens. The clientId if empty.
  audience: ""
  scopes: openid profile email
  groupsClaim: groups
  # What each group may do: {newsroom: {role: editor, library_ids: [news]}}
  groups: {}

webhooks:
  # Private networks that receivers may be on: [10.20.0.0/24]. Any receiver also needs networkPolicy.egress.webhooks.
  networks: []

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
  # Holds that cache, each plain upload in progress, and 64 MB of each resumable one. A pod that overfills it is evicted.
  scratch: {size: 50Gi}
  # Stills, proxies and clips are made in up to six child processes. A 4K clip takes over 1 GB.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 4Gi}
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
  # Jobs at once in each pod. Allow about a core and 1 GB for each. One is kept free of speech and text.
  concurrency: 2
  scratch: {size: 4Gi}
  resources:
    requests: {cpu: "2", memory: 2560Mi}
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
  # Uploads and clips are large and slow, and the gateway limits their size itself. Other controllers need equivalents.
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
    # Unused without oidc.issuer, and empty means its port.
    oidc: []
    # Unused without sources.s3.url, and empty means its port.
    sourceS3: []
    # Unused without answers.url, and empty means its port.
    answers: []
    # The receivers of webhooks. Empty opens nothing.
    webhooks: []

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
