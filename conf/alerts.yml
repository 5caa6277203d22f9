# Prometheus alerts for Spillway. docs/operations.md says what to do about each.
groups:
  - name: spillway
    rules:
      - alert: SpillwayDriveLost
        expr: spillway_flash_volumes_usable + spillway_flash_volumes_draining < spillway_flash_volumes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A flash drive on {{ $labels.instance }} is lost, hung or full.

      # Over a fifth of the last hour's bytes, and half as much again as in the day before.
      - alert: SpillwaySpillShareRising
        expr: |
          rate(spillway_spilled_bytes[1h])
            / (rate(spillway_spilled_bytes[1h]) + rate(spillway_flash_allocated_bytes[1h])) > 0.2
          unless
          rate(spillway_spilled_bytes[1h])
            / (rate(spillway_spilled_bytes[1h]) + rate(spillway_flash_allocated_bytes[1h]))
          < 1.5 * rate(spillway_spilled_bytes[1d] offset 1h)
            / (rate(spillway_spilled_bytes[1d] offset 1h) + rate(spillway_flash_allocated_bytes[1d] offset 1h))
        for: 30m
        labels: {severity: info}
        annotations:
          summary: More and more temporary data on {{ $labels.instance }} goes to the hard disks.

      - alert: SpillwayHooksFailing
        expr: increase(spillway_hooks_failed[30m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Containers on {{ $labels.instance }} run as stock, since hooks do not fit them.

      # From 80% of a day's budget, writes are being shed.
      - alert: SpillwayWearAheadOfBudget
        expr: max by (instance) (spillway_volume_write_budget_percent) >= 80
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A flash drive on {{ $labels.instance }} is written faster than its budget allows.
