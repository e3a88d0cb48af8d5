{{- if eq (include "frazil.zoneFrom" .) "node" }}
{{- $name := printf "%s-%s-zone" .Release.Namespace (include "frazil.name" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "frazil.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
