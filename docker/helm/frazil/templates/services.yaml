apiVersion: v1
kind: Service
metadata:
  name: {{ include "frazil.name" . }}
  labels: {{- include "frazil.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "frazil.selector" . | nindent 4 }}
  ports:
    - {name: kafka, port: 9092, targetPort: kafka}
    - {name: http, port: 8081, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "frazil.name" . }}-brokers
  labels: {{- include "frazil.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # Clients are told of a broker as soon as it joins, which is before its first probe.
  publishNotReadyAddresses: true
  selector: {{- include "frazil.selector" . | nindent 4 }}
  ports:
    - {name: kafka, port: 9092, targetPort: kafka}
