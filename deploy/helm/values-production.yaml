# An example to copy and edit: no internet, a private CA, GPUs, the Prometheus Operator and KEDA.
image:
  registry: registry.example.com/grab
  pullSecrets: [registry]

s3:
  url: https://s3.example.com
  bucket: grab

models:
  existingClaim: grab-models
media:
  - {existingClaim: archive, mountPath: /media/archive}
privateCA:
  configMap: company-ca

sources:
  roots: [/media/archive, s3://rushes]
  s3: {url: "https://rushes.example.com"}
corsOrigins: [https://assets.example.com]
oidc:
  issuer: https://login.example.com/realms/staff
  clientId: grab
  groups:
    grab-admins: {role: admin, library_ids: ["*"]}
    newsroom: {role: editor, library_ids: [news]}
webhooks:
  networks: [192.0.2.13/32]

gateway:
  maxUploadSize: 100GB
  scratch: {size: 300Gi, storageClass: standard}
  autoscaling: {enabled: true}
search:
  scratch: {size: 20Gi}
  resources:
    requests: {cpu: "2", memory: 8Gi}
    limits: {memory: 16Gi}
  autoscaling: {enabled: true, maxReplicas: 4}
temporal:
  autoscaling: {enabled: true}
ingest:
  autoscaling:
    enabled: true
    prometheusUrl: http://prometheus-operated.monitoring:9090
embed:
  replicas: 2
  gpu: {enabled: true}

ingress:
  enabled: true
  className: nginx
  host: grab.example.com
  tlsSecret: grab-tls
  # The default annotations suit ingress-nginx. With another controller, turn off request buffering and the limit on
  # a body's size, and allow an hour for a request and for its reply.

networkPolicy:
  gatewayFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: ingress}
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  egress:
    postgres:
      - to: [{ipBlock: {cidr: 192.0.2.10/32}}]
        ports: [{port: 5432}]
    redis:
      - to: [{ipBlock: {cidr: 192.0.2.11/32}}]
        ports: [{port: 6379}]
    s3:
      - to: [{ipBlock: {cidr: 192.0.2.16/28}}]
        ports: [{port: 443}]
    sourceS3:
      - to: [{ipBlock: {cidr: 192.0.2.32/28}}]
        ports: [{port: 443}]
    oidc:
      - to: [{ipBlock: {cidr: 192.0.2.12/32}}]
        ports: [{port: 443}]
    webhooks:
      - to: [{ipBlock: {cidr: 192.0.2.13/32}}]
        ports: [{port: 443}]

monitoring:
  serviceMonitor:
    enabled: true
    labels: {release: kube-prometheus-stack}
  prometheusRule:
    enabled: true
    labels: {release: kube-prometheus-stack}
    runbookUrl: https://git.example.com/grab/blob/main/docs/runbooks.md
  dashboard:
    enabled: true
