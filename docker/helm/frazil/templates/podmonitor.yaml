{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "frazil.name" . }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
    {{- with .Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # Makes job="frazil", which the alerts expect.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "frazil.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      scheme: {{ include "frazil.scheme" . }}
      {{- if not .Values.allowAnonymous }}
      {{- $secret := required "Set podMonitor.secretName: /metrics needs a user." .Values.podMonitor.secretName }}
      basicAuth:
        username: {name: {{ quote $secret }}, key: username}
        password: {name: {{ quote $secret }}, key: password}
      tlsConfig:
        serverName: {{ include "frazil.bootstrapHost" . }}
        ca: {secret: {name: {{ include "frazil.tlsSecret" . | quote }}, key: ca.crt}}
      {{- end }}
{{- end }}
