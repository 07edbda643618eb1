# Everything on one small node, with nothing made beforehand. Uninstalling deletes the data.
trial:
  enabled: true

gateway:
  replicas: 1
  maxUploadSize: 5GB
  proxyCacheSize: 1GB
  scratch: {size: 12Gi}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
search:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
temporal:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
ingest:
  concurrency: 1
  resources:
    requests: {cpu: 500m, memory: 768Mi}
embed:
  resources:
    requests: {cpu: 500m, memory: 2Gi}
