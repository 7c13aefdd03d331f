# Prometheus alert rules for the meters of gosched-micrometer. Adjust the thresholds to what your requests can bear.
groups:
  - name: gosched
    rules:
      - alert: GoschedStarvation
        expr: gosched_runnable_oldest_seconds > 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: a runnable goroutine has been waiting for a P for over a second"
          description: Run gosched top to see which groups and goroutines use the CPU.

      - alert: GoschedSlowScheduling
        expr: histogram_quantile(0.99, rate(gosched_latency_seconds_bucket[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: one wait for a P in a hundred takes over 100 ms"
          description: There is more work than CPU. Add cores, shed load, or lower the weight of background groups.

      - alert: GoschedGroupAtItsLimit
        expr: rate(gosched_group_cpu_seconds_total[5m]) > 0.9 * gosched_group_limit
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }}: the CPU group {{ $labels.group }} is held back by its limit"
          description: If it should finish sooner, raise the limit with gosched group.

      - alert: GoschedCannotFreeze
        expr: rate(gosched_preemptions_total[5m]) > 0 and gosched_freezing == 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }}: preempted goroutines keep using the CPU"
          description: Freezing is unavailable or turned off. The process's standard error gives the cause.
