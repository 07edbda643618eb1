{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $needs := include "grab.needs" . | fromYaml }}
{{- $ports := include "grab.ports" . | fromYaml }}

{{- /* What is called inside the release: its pods and their port. The rest is outside, with rules from the values. */}}
{{- $inside := dict }}
{{- range $name, $own := omit $ports "gateway" "ingest" }}
{{- $_ := set $inside $name (dict "pods" $name "port" ($own.http | default $own.grpc)) }}
{{- end }}
{{- if .Values.trial.enabled }}
{{- $_ := set $inside "postgres" (dict "pods" "postgres" "port" 5432) }}
{{- $_ := set $inside "redis" (dict "pods" "redis" "port" 6379) }}
{{- $_ := set $inside "s3" (dict "pods" "minio" "port" 9000) }}
{{- end }}
{{- $outside := deepCopy $policy.egress }}
{{- range $need, $address := dict "s3" .Values.s3.url "sourceS3" ((.Values.sources).s3).url "oidc" (.Values.oidc).issuer "answers" (.Values.answers).url }}
{{- if not $address }}
{{- $_ := unset $outside $need }}
{{- else if not (get $outside $need) }}
{{- $url := urlParse $address }}
{{- $port := regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (ternary 443 80 (eq $url.scheme "https")) }}
{{- $_ := set $outside $need (list (dict "ports" (list (dict "port" (int $port))))) }}
{{- end }}
{{- end }}
{{- if .Values.models.existingClaim }}
{{- $_ := unset $outside "models" }}
{{- end }}

{{- range $name := concat (keys $needs) (keys $inside) | uniq | sortAlpha }}
{{- $called := get $inside $name }}
{{- $pods := $name }}
{{- with $called }}{{ $pods = .pods }}{{ end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "grab.metadata" (list $ $pods) | nindent 2 }}
  {{- if eq $name "migrate" }}
  {{- include "grab.migrationHook" (list $ -1) | nindent 2 }}
  {{- end }}
spec:
  podSelector:
    matchLabels:
      {{- include "grab.selector" (list $ $pods) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if ne $name "migrate" }}
  ingress:
    {{- if eq $name "gateway" }}
    - ports: [{port: {{ $ports.gateway.http }}}]
      {{- with $policy.gatewayFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- with $called }}
    - ports: [{port: {{ .port }}}]
      from:
        {{- range $caller, $its := $needs }}
        {{- if has $name $its }}
        - podSelector:
            matchLabels:
              {{- include "grab.selector" (list $ $caller) | nindent 14 }}
        {{- end }}
        {{- end }}
    {{- end }}
    {{- with get $ports $name }}
    - ports:
        {{- range omit . "http" "grpc" }}
        - port: {{ . }}
        {{- end }}
      from:
        {{- toYaml $policy.metricsFrom | nindent 8 }}
    {{- end }}
  {{- end }}
  {{- with get $needs $name }}
  egress:
    {{- range $need := prepend . "dns" }}
    {{- with get $inside $need }}
    - ports: [{port: {{ .port }}}]
      to:
        - podSelector:
            matchLabels:
              {{- include "grab.selector" (list $ .pods) | nindent 14 }}
    {{- else }}
    {{- with get $outside $need }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
