{{- if and .Values.tls.issuerRef (not .Values.allowAnonymous) }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ include "frazil.name" . }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
spec:
  secretName: {{ include "frazil.tlsSecret" . | quote }}
  issuerRef: {{ toJson .Values.tls.issuerRef }}
  # Java refuses some certificates that have an empty subject.
  commonName: {{ include "frazil.name" . }}
  dnsNames:
    - {{ include "frazil.name" . }}
    - {{ include "frazil.name" . }}.{{ .Release.Namespace }}
    - {{ include "frazil.name" . }}.{{ .Release.Namespace }}.svc
    - {{ include "frazil.bootstrapHost" . }}
    - "*.{{ include "frazil.podDomain" . }}"
    {{- range .Values.tls.extraDnsNames }}
    - {{ quote . }}
    {{- end }}
{{- end }}
