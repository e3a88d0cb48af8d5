apiVersion: v2
name: frazil
description: A Kafka-compatible broker whose topics become Iceberg tables
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
