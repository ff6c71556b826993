# Prometheus alerts for tableside. docs/operations.md says how to use them.
#
# Most have no `for`, so a fault shows within 15 s. Alertmanager's `group_wait` keeps a short one
# from waking anybody.

groups:
  - name: tableside
    interval: 2s
    rules:
      - alert: TablesideDown
        expr: up{job="tableside"} == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the table does not answer"
          runbook_url: docs/troubleshooting.md#the-table-does-not-start

      - alert: TablesideStuck
        expr: tableside_beat_age_seconds > 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the table is stuck"
          runbook_url: docs/troubleshooting.md#the-table-restarts-by-itself

      - alert: TablesideRestarting
        expr: changes(tableside_start_time_seconds[15m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the table keeps restarting"
          runbook_url: docs/troubleshooting.md#the-table-restarts-by-itself

      - alert: TablesideCoupHeld
        expr: tableside_held_seconds > 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: a coup has been held for {{ $value | humanizeDuration }}"
          runbook_url: docs/troubleshooting.md#the-game-has-stopped

      - alert: TablesideNoResults
        expr: >-
          tableside_last_result_age_seconds > 900
          unless max_over_time(tableside_paused[15m]) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: no result for {{ $value | humanizeDuration }}"
          runbook_url: docs/troubleshooting.md#the-game-has-stopped

      - alert: TablesideSuspectShoe
        expr: tableside_suspect_shoe == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: a card has come out too often, so no bets are taken"
          runbook_url: docs/troubleshooting.md#the-game-has-stopped

      - alert: TablesideFlaggedCoups
        expr: tableside_flagged_coups > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: flagged coups wait for a supervisor"
          runbook_url: docs/troubleshooting.md#the-game-has-stopped

      - alert: TablesideScanner
        expr: tableside_device_status{device="scanner", status!~"ok|starting"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the scanner has a fault ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-scanner

      - alert: TablesideNoisyCable
        expr: >-
          rate(tableside_damaged_frames_total[10m]) > 0.01 * rate(tableside_frames_total[10m])
          and increase(tableside_damaged_frames_total[10m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: over 1% of the scanner's frames are damaged"
          runbook_url: docs/troubleshooting.md#the-scanner

      - alert: TablesideCamera
        expr: tableside_device_status{device="camera", status!~"ok|starting"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the camera has a fault ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-camera

      - alert: TablesideCameraDisagrees
        expr: increase(tableside_camera_checks_total{finding="disagreed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the camera and the scanner read a card differently"
          runbook_url: docs/troubleshooting.md#the-camera

      - alert: TablesideBroker
        expr: tableside_device_status{device="broker", status!~"ok|starting"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the table cannot publish ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-broker

      - alert: TablesideOutboxLate
        expr: tableside_outbox_age_seconds > 10
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: a message has waited {{ $value | humanizeDuration }} to be sent"
          runbook_url: docs/troubleshooting.md#the-broker

      - alert: TablesideBridge
        expr: tableside_device_status{device="bridge", status!~"ok|starting"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the central broker cannot hear the table ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-broker

      - alert: TablesideTerminals
        expr: tableside_device_status{device="terminals", status!~"ok|starting"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: requests from terminals have a fault ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-broker

      - alert: TablesideStudio
        expr: tableside_device_status{device="studio", status!~"ok|starting|standing-by"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the studio's database has a fault ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-studio

      - alert: TablesideSpare
        expr: tableside_device_status{device="spare", status!~"ok|starting"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the table has no spare ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-studio

      - alert: TablesideDiskFailing
        expr: tableside_device_status{device="disk", status="failing"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the journal cannot be written"
          runbook_url: docs/troubleshooting.md#the-disk-and-the-journal

      - alert: TablesideDiskLow
        expr: tableside_device_status{device="disk", status="low"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the disk is nearly full"
          runbook_url: docs/troubleshooting.md#the-disk-and-the-journal

      - alert: TablesideJournal
        expr: tableside_device_status{device="journal", status!~"ok|starting"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the journal has a fault ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-disk-and-the-journal

      - alert: TablesideBackupOld
        expr: tableside_backup_age_seconds > 26 * 3600
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: there is no backup from the last day"
          runbook_url: docs/troubleshooting.md#the-disk-and-the-journal

      - alert: TablesideSettings
        expr: tableside_device_status{device="settings", status!~"ok|starting"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the settings file is not in use ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-settings

      - alert: TablesideWorkers
        expr: tableside_device_status{device="workers", status!~"ok|starting"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: a thread keeps dying ({{ $labels.status }})"
          runbook_url: docs/troubleshooting.md#the-table-restarts-by-itself

      - alert: TablesideSlowStart
        expr: tableside_device_status{status="starting"}
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: the {{ $labels.device }} has not started"
          runbook_url: docs/troubleshooting.md#the-table-does-not-start

      - alert: TablesideMoneyStuck
        expr: tableside_terminal_stuck > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: money is stuck at a terminal"
          runbook_url: docs/troubleshooting.md#money-is-stuck

      - alert: TablesideWalletFailing
        expr: increase(tableside_terminal_wallet_failures_total[5m]) > 2
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }}: the wallet does not answer"
          runbook_url: docs/troubleshooting.md#money-is-stuck
