{{/* A helper that is about one component takes (list $ NAME). */}}

{{/* The services, and the ports that each one listens on. */}}
{{- define "grab.ports" -}}
gateway: {http: 8000, ops: 9090}
search: {http: 8000, ops: 9090}
temporal: {http: 8000, ops: 9090}
ingest: {ops: 9090}
embed: {grpc: 8001, ops: 9090, triton-metrics: 8002}
{{- end }}

{{/* What each component connects to. Its environment and the network policies both follow from this. */}}
{{- define "grab.needs" -}}
gateway: [search, postgres, s3, sourceS3, oidc, answers, webhooks]
search: [temporal, embed, postgres, s3]
temporal: [s3]
ingest: [embed, postgres, redis, s3, sourceS3, models]
embed: [models]
migrate: [postgres, s3]
{{- end }}

{{- define "grab.releaseSelector" -}}
app.kubernetes.io/name: grab
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "grab.selector" -}}
{{ include "grab.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "grab.labels" -}}
{{- $ := first . -}}
{{ include "grab.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ $.Chart.Name }}-{{ $.Chart.Version }}
{{- end }}

{{/* It ends with the labels, so that a template can add more. */}}
{{- define "grab.metadata" -}}
{{- $ := first . -}}
name: {{ $.Release.Name }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "grab.labels" . | nindent 2 }}
{{- end }}

{{- define "grab.s3Url" -}}
{{ ternary (printf "http://%s-minio:9000" .Release.Name) .Values.s3.url .Values.trial.enabled }}
{{- end }}

{{/* Takes (list $ ENTRY), an entry of .Values.secrets. */}}
{{- define "grab.secretRef" -}}
{{- $ := first . -}}
{{- $entry := get $.Values.secrets (last .) -}}
{{- $name := $entry.name | default $.Values.secrets.name -}}
{{- if $.Values.trial.enabled }}{{ $name = printf "%s-trial" $.Release.Name }}{{ end -}}
{secretKeyRef: {name: {{ $name | quote }}, key: {{ $entry.key | quote }}}}
{{- end }}

{{/* Takes (list $ ENTRY KEY), for an entry that a trial doesn't make, and that older values lack. */}}
{{- define "grab.outsideSecretRef" -}}
{{- $ := first . -}}
{{- $entry := get $.Values.secrets (index . 1) | default dict -}}
{secretKeyRef: {name: {{ $entry.name | default $.Values.secrets.name | quote }}, key: {{ $entry.key | default (last .) | quote }}}}
{{- end }}

{{- define "grab.publicUrl" -}}
{{- $isSecure := and .Values.ingress.enabled .Values.ingress.tlsSecret -}}
{{ .Values.publicUrl | default (ternary "" (printf "https://%s" .Values.ingress.host) (empty $isSecure)) }}
{{- end }}

{{/*
Takes (list $ WEIGHT). A trial's first migration is not a hook: before the install there is no Postgres, and after it
is too late for --wait, since no service is ready without the schema.
*/}}
{{- define "grab.migrationHook" -}}
{{- $ := first . -}}
{{- if not (and $.Values.trial.enabled $.Release.IsInstall) -}}
annotations:
  helm.sh/hook: pre-install,pre-upgrade,pre-rollback
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- end }}
