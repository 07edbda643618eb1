{{/*
A component's environment. values.schema.json keeps these names out of extraEnv. GRAB takes an empty one as unset.
A value that the schema doesn't require can be absent, as it is after `helm upgrade --reuse-values`.
*/}}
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
- {name: GRAB_PUBLIC_URL, value: {{ include "grab.publicUrl" $ | quote }}}
- {name: GRAB_CORS_ORIGINS, value: {{ join "," $.Values.corsOrigins | quote }}}
- {name: GRAB_REQUESTS_PER_MINUTE, value: {{ dig "requestsPerMinute" 6000 $.Values.AsMap | toJson | quote }}}
- {name: GRAB_RESTORE_DAYS, value: {{ dig "restoreDays" 30 $.Values.AsMap | toJson | quote }}}
- {name: GRAB_WEBHOOK_NETWORKS, value: {{ join "," ($.Values.webhooks).networks | quote }}}
{{- end }}
{{- if and (has "oidc" $needs) ($.Values.oidc).issuer }}
{{- $oidc := $.Values.oidc }}
{{- $_ := include "grab.publicUrl" $ | required "oidc.issuer needs publicUrl, or an ingress with a tlsSecret" }}
- {name: GRAB_OIDC_ISSUER, value: {{ $oidc.issuer | quote }}}
- {name: GRAB_OIDC_CLIENT_ID, value: {{ $oidc.clientId | quote }}}
{{- if not $oidc.publicClient }}
- {name: GRAB_OIDC_CLIENT_SECRET, valueFrom: {{ include "grab.outsideSecretRef" (list $ "oidcClientSecret" "oidc-client-secret") }}}
{{- end }}
- {name: GRAB_OIDC_AUDIENCE, value: {{ $oidc.audience | default "" | quote }}}
- {name: GRAB_OIDC_SCOPES, value: {{ $oidc.scopes | default "" | quote }}}
- {name: GRAB_OIDC_GROUPS_CLAIM, value: {{ $oidc.groupsClaim | default "" | quote }}}
- {name: GRAB_OIDC_GROUPS, value: {{ $oidc.groups | default dict | toJson | quote }}}
{{- end }}
{{- if and (has "answers" $needs) ($.Values.answers).url }}
- {name: GRAB_ANSWER_URL, value: {{ $.Values.answers.url | quote }}}
- {name: GRAB_ANSWER_MODEL, value: {{ required "answers.url needs answers.model" $.Values.answers.model | quote }}}
{{- if $.Values.answers.withKey }}
- {name: GRAB_ANSWER_KEY, valueFrom: {{ include "grab.outsideSecretRef" (list $ "answerKey" "answer-key") }}}
{{- end }}
{{- end }}
{{- if eq $name "ingest" }}
{{- if not (hasKey $.Values.extraEnv "GRAB_LAYERS") }}
- {name: GRAB_LAYERS, value: {{ join "," $.Values.layers | quote }}}
{{- end }}
- {name: GRAB_SPEECH_MODEL, value: {{ ($.Values.speech).model | default "" | quote }}}
- {name: GRAB_SPEECH_LANGUAGE, value: {{ ($.Values.speech).language | default "" | quote }}}
{{- end }}
{{- if has "sourceS3" $needs }}
{{- $sources := $.Values.sources | default dict }}
- {name: GRAB_SOURCE_ROOTS, value: {{ join "," $sources.roots | quote }}}
- {name: GRAB_SETTLE_SECONDS, value: {{ dig "settleSeconds" 10 $sources | toJson | quote }}}
{{- if ($sources.s3).url }}
- {name: GRAB_SOURCE_S3_URL, value: {{ $sources.s3.url | quote }}}
- {name: GRAB_SOURCE_S3_REGION, value: {{ $sources.s3.region | default "" | quote }}}
- {name: GRAB_SOURCE_S3_ACCESS_KEY, valueFrom: {{ include "grab.outsideSecretRef" (list $ "sourceS3AccessKey" "source-s3-access-key") }}}
- {name: GRAB_SOURCE_S3_SECRET_KEY, valueFrom: {{ include "grab.outsideSecretRef" (list $ "sourceS3SecretKey" "source-s3-secret-key") }}}
{{- end }}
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
- {name: GRAB_SPEECH_WEIGHTS, value: /models}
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
