{{/* A component's environment. values.schema.json keeps these names out of extraEnv. */}}
{{- define "grab.env" -}}
{{- $ := first . -}}
{{- $name := last . -}}
{{- $needs := get (include "grab.needs" $ | fromYaml) $name -}}
- {name: GRAB_LOG_FORMAT, value: json}
{{- if ne $name "migrate" }}
- {name: GRAB_INTERNAL_KEY, valueFrom: {{ include "grab.secretRef" (list $ "internalKey") }}}
{{- end }}
{{- if has "postgres" $needs }}
- {name: GRAB_DATABASE_URL, valueFrom: {{ include "grab.secretRef" (list $ "databaseUrl") }}}
{{- end }}
{{- if has "redis" $needs }}
- {name: GRAB_REDIS_URL, valueFrom: {{ include "grab.secretRef" (list $ "redisUrl") }}}
{{- end }}
{{- if has "s3" $needs }}
- {name: GRAB_S3_URL, value: {{ include "grab.s3Url" $ | quote }}}
- {name: GRAB_S3_BUCKET, value: {{ $.Values.s3.bucket | quote }}}
- {name: GRAB_S3_REGION, value: {{ $.Values.s3.region | quote }}}
- {name: GRAB_S3_ACCESS_KEY, valueFrom: {{ include "grab.secretRef" (list $ "s3AccessKey") }}}
- {name: GRAB_S3_SECRET_KEY, valueFrom: {{ include "grab.secretRef" (list $ "s3SecretKey") }}}
{{- end }}
{{- if has "search" $needs }}
- {name: GRAB_SEARCH_URL, value: "http://{{ $.Release.Name }}-search:8000"}
{{- end }}
{{- if has "temporal" $needs }}
- {name: GRAB_TEMPORAL_URL, value: "http://{{ $.Release.Name }}-temporal:8000"}
{{- end }}
{{- if has "embed" $needs }}
- {name: GRAB_TRITON_ADDRESS, value: "{{ $.Release.Name }}-embed:8001"}
{{- end }}
{{- if eq $name "gateway" }}
- {name: GRAB_ADMIN_KEY, valueFrom: {{ include "grab.secretRef" (list $ "adminKey") }}}
- {name: GRAB_MAX_UPLOAD_SIZE, value: {{ $.Values.gateway.maxUploadSize | quote }}}
- {name: GRAB_PROXY_CACHE_SIZE, value: {{ $.Values.gateway.proxyCacheSize | default "5GB" | quote }}}
{{- end }}
{{- if eq $name "gateway" "search" }}
- {name: GRAB_DEFAULT_RERANK, value: {{ $.Values.defaults.rerank }}}
- {name: GRAB_DEFAULT_METHOD, value: {{ $.Values.defaults.method }}}
{{- end }}
{{- if eq $name "embed" "migrate" }}
- {name: GRAB_ENCODER, value: {{ $.Values.encoder }}}
- {name: GRAB_PRELOAD_ENCODERS, value: {{ $.Values.previousEncoder | quote }}}
{{- end }}
{{- if eq $name "gateway" "search" "temporal" "embed" }}
{{- /* The grace period, less the preStop sleep and a margin. */}}
- {name: GRAB_DRAIN_SECONDS, value: "{{ max 1 (sub (get $.Values $name).terminationGracePeriodSeconds 10) }}"}
{{- end }}
{{- if eq $name "embed" }}
- {name: GRAB_DEVICE, value: {{ ternary "cuda" "cpu" $.Values.embed.gpu.enabled }}}
- {name: GRAB_CACHE, value: /tmp/cache}
{{- end }}
{{- if has "models" $needs }}
- {name: HF_HOME, value: /tmp/huggingface}
{{- if $.Values.models.existingClaim }}
- {name: HF_HUB_OFFLINE, value: "1"}
{{- if eq $name "embed" }}
- {name: GRAB_ENCODER_WEIGHTS, value: /models}
{{- else }}
- {name: GRAB_TRANSNET_WEIGHTS, value: /models/transnetv2-pytorch-weights.pth}
{{- end }}
{{- end }}
{{- end }}
{{- if $.Values.privateCA.configMap }}
- {name: SSL_CERT_FILE, value: /etc/grab/ca/ca.crt}
{{- end }}
{{- range $variable, $value := $.Values.extraEnv }}
- {name: {{ $variable | quote }}, value: {{ $value | quote }}}
{{- end }}
{{- end }}
