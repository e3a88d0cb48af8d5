# For `promtool test rules`, which docker/lint runs.
rule_files: [../config/prometheus-alerts.yaml]

tests:
  - name: two brokers that report one stuck table raise one alert, after ten minutes
    interval: 1m
    input_series:
      - {series: 'frazil_table_stuck{topic="orders", instance="a"}', values: 1x20}
      - {series: 'frazil_table_stuck{topic="orders", instance="b"}', values: 1x20}
      - {series: 'frazil_table_stuck{topic="clicks", instance="a"}', values: 1x3 0x16}
    alert_rule_test:
      - {eval_time: 5m, alertname: FrazilTableStuck, exp_alerts: []}
      - eval_time: 15m
        alertname: FrazilTableStuck
        exp_alerts:
          - exp_labels: {topic: orders, severity: critical}
            exp_annotations:
              summary: The table of orders is stuck. Run frazil table describe orders.

  - name: a busy table that keeps up is not behind, however large its lag
    interval: 1m
    input_series:
      - {series: 'frazil_table_lag_records{topic="busy"}', values: 5000000x60}
      - {series: 'frazil_table_rows_total{topic="busy"}', values: 0+10000000x60}
      - {series: 'frazil_table_lag_records{topic="slow"}', values: 0+1000x60}
      - {series: 'frazil_table_rows_total{topic="slow"}', values: 0+100x60}
    alert_rule_test:
      - eval_time: 55m
        alertname: FrazilTableFallingBehind
        exp_alerts:
          - exp_labels: {topic: slow, severity: warning}
            exp_annotations:
              summary: The table of slow is over 15 minutes behind. Add brokers or cores.

  - name: a dead letter in a table's first commit is reported, and then forgotten
    interval: 1m
    input_series:
      - {series: 'frazil_table_dead_letters_total{topic="orders"}', values: _x10 1x40}
      - {series: 'frazil_table_dead_letters_total{topic="clicks"}', values: _x10 0x40}
    alert_rule_test:
      - eval_time: 14m
        alertname: FrazilDeadLetters
        exp_alerts:
          - exp_labels: {topic: orders, severity: warning}
            exp_annotations:
              summary: Records of orders went to its dead-letter table.
      - {eval_time: 40m, alertname: FrazilDeadLetters, exp_alerts: []}

  - name: only the broker that fails batches is named
    interval: 1m
    input_series:
      - {series: 'frazil_wal_batches_total{instance="a", outcome="failed"}', values: 0+50x20}
      - {series: 'frazil_wal_batches_total{instance="a", outcome="accepted"}', values: 0+50x20}
      - {series: 'frazil_wal_batches_total{instance="b", outcome="failed"}', values: 0+1x20}
      - {series: 'frazil_wal_batches_total{instance="b", outcome="accepted"}', values: 0+1000x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: FrazilProduceFailing
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: The broker a fails to store batches. Run frazil check.

  - name: the cluster is down only once its last broker is
    interval: 1m
    input_series:
      - {series: 'up{job="frazil", instance="a"}', values: 0x20}
      - {series: 'up{job="frazil", instance="b"}', values: 1x10 0x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: FrazilDown, exp_alerts: []}
      - eval_time: 18m
        alertname: FrazilDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Frazil broker answers.
