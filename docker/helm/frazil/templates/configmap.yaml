apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "frazil.name" . }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
data:
  frazil.properties: | {{- include "frazil.properties" . | trim | nindent 4 }}
