# For promtool. One node is well, one is being drained, one has always spilled, and one goes wrong.
rule_files: [../../../conf/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'spillway_flash_volumes{instance="well"}', values: 1x300}
      - {series: 'spillway_flash_volumes_usable{instance="well"}', values: 1x300}
      - {series: 'spillway_flash_volumes_draining{instance="well"}', values: 0x300}
      - {series: 'spillway_flash_allocated_bytes{instance="well"}', values: 0+100x300}
      - {series: 'spillway_spilled_bytes{instance="well"}', values: 0+5x300}
      - {series: 'spillway_hooks_failed{instance="well"}', values: 3x300}
      - {series: 'spillway_volume_write_budget_percent{instance="well", volume="1"}', values: 40x300}
      - {series: 'spillway_flash_volumes{instance="drained"}', values: 1x300}
      - {series: 'spillway_flash_volumes_usable{instance="drained"}', values: 0x300}
      - {series: 'spillway_flash_volumes_draining{instance="drained"}', values: 1x300}
      - {series: 'spillway_flash_allocated_bytes{instance="small"}', values: 0+100x300}
      - {series: 'spillway_spilled_bytes{instance="small"}', values: 0+100x300}
      - {series: 'spillway_flash_volumes{instance="ill"}', values: 1x300}
      - {series: 'spillway_flash_volumes_usable{instance="ill"}', values: 1x179 0x120}
      - {series: 'spillway_flash_volumes_draining{instance="ill"}', values: 0x300}
      - {series: 'spillway_flash_allocated_bytes{instance="ill"}', values: 0+100x300}
      - {series: 'spillway_spilled_bytes{instance="ill"}', values: 0x179 0+200x120}
      - {series: 'spillway_hooks_failed{instance="ill"}', values: 0x179 0+1x120}
      - {series: 'spillway_volume_write_budget_percent{instance="ill", volume="1"}', values: 40x179 95x120}
    promql_expr_test:
      - expr: count(ALERTS)
        eval_time: 175m
        exp_samples: []
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 245m
        exp_samples:
          - {labels: '{alertname="SpillwayDriveLost", instance="ill"}', value: 1}
          - {labels: '{alertname="SpillwaySpillShareRising", instance="ill"}', value: 1}
          - {labels: '{alertname="SpillwayHooksFailing", instance="ill"}', value: 1}
          - {labels: '{alertname="SpillwayWearAheadOfBudget", instance="ill"}', value: 1}
