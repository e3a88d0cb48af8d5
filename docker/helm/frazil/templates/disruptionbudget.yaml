apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "frazil.name" . }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "frazil.selector" . | nindent 6 }}
