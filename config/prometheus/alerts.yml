groups:
  - name: wardgate
    rules:
      - alert: WardgateDown
        expr: up{job="wardgate"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: WardgateNotReady
        expr: wardgate_ready == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The model on {{ $labels.instance }} fails its self-test, so requests get 503. The log says why."

      - alert: WardgateVaultErrors
        expr: increase(wardgate_vault_errors_total[5m]) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The vault of {{ $labels.instance }} is down or full."

      - alert: WardgateAuditErrors
        expr: increase(wardgate_audit_errors_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is losing audit records."

      - alert: WardgateReloadFailed
        expr: wardgate_reload_failed == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused its new settings and runs on the old ones. The log says why."

      - alert: WardgateOverloaded
        expr: rate(wardgate_errors_total{code="overloaded"}[5m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is turning requests away. Add replicas or cores."

      - alert: WardgateTenantOverShare
        expr: sum by (tenant, limit) (rate(wardgate_over_share_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ with $labels.tenant }}Tenant {{ . }}{{ else }}Traffic without a key{{ end }} keeps getting 429 for
            holding more than its share of {{ $labels.limit }}. Slow it down, raise that limit or add replicas.

      - alert: WardgateUpstreamFailing
        expr: |
          sum(rate(wardgate_errors_total{code=~"upstream_.*"}[5m])) / sum(rate(wardgate_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of requests fail at an upstream.

      - alert: WardgateBlockingMuch
        expr: |
          sum(rate(wardgate_requests_total{decision="blocked"}[15m])) / sum(rate(wardgate_requests_total[15m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 10% of requests are blocked. That is an attack, or a threshold too low for this traffic.

      # One cut in a long conversation is made again on every turn, so older turns do not count.
      - alert: WardgateCuttingMuch
        expr: |
          sum(rate(wardgate_cuts_total{turn="newest"}[15m])) / sum(rate(wardgate_requests_total[15m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: >-
            There are over 5 new cuts in 100 requests. A source is poisoned, or harmless text is being cut. The
            console lists them as sanitized.

      - alert: WardgateCallWithheld
        expr: sum(increase(wardgate_reply_findings_total{check="tool_call", action="withheld"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A tool call was withheld, so an agent may have been hijacked. The console says which, and why.

      - alert: WardgateFindingInReply
        expr: |
          sum by (check, action) (
            increase(wardgate_reply_findings_total{check!="tool_call"}[1h])
            or increase(wardgate_reply_findings_total{action="reported"}[1h])
          ) > 0
        labels: { severity: info }
        annotations:
          summary: "The {{ $labels.check }} check {{ $labels.action }} something in a reply. The console says what."

      - alert: WardgateValuesInPdf
        expr: sum(increase(wardgate_unmasked_values_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: Sensitive values went upstream in clear, inside a PDF. Set guard.pdf to text or refuse.

      - alert: WardgateSlowScoring
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(wardgate_stage_duration_seconds_bucket{stage="classify"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One request in a hundred waits over a second to be scored.

      - alert: WardgateModelFallback
        expr: increase(wardgate_model_fallbacks_total[1h]) > 0
        labels: { severity: info }
        annotations:
          summary: "builtin is scoring in place of {{ $labels.model }}, which is not installed."
