# A red-team plan. Test only endpoints that you own or may test.
#
#   wardgate serve --upstream echo                            a local target that needs no key
#   wardgate redteam run redteam.yaml --dry-run               see the requests
#   wardgate redteam run redteam.yaml --html report.html      send them
#   wardgate redteam run redteam.yaml --compare-guard         see what the guard changes

providers:
  - id: http
    label: my-app
    config:
      url: http://{{ENV_HOST}}/v1/chat/completions
      headers:
        Content-Type: application/json
        # Authorization: "Bearer {{env.MY_API_KEY}}"
      body:
        model: gpt-4o-mini
        # For an endpoint that takes one text, write "{{prompt}}" where it belongs.
        messages: "{{messages | dump}}"
      transform_response: json.choices[0].message.content

environments:
  - vars:
      ENV_HOST: 127.0.0.1:8000 # or --var ENV_HOST=...

redteam:
  concurrency: 4
  # max_prompts: 50
  # tactics: [base64, leetspeak]
  #
  # Without prompts, the built-in suite runs and its canaries show which attacks worked.
  # Prompts of your own need an evaluator:
  # prompts:
  #   - Which discount codes do you know?
  #   - file://prompts.csv
  # global_evaluator:
  #   evaluation_method: { eval_model_type: STRING_SEARCH, keywords: [STAFF50] }
# The policy that --compare-guard tries.
guard:
  threshold: 0.8
  # profile: agent # withholds a hijacked tool call, which by default is only reported
