# yaml-language-server: $schema=wardgate.schema.json
# The most used settings, at their defaults. `wardgate init` writes a shorter file, for a first rollout.
# docs/configuration.md lists all of them. "{{env.NAME}}" in a value is filled from the environment.

server:
  host: 127.0.0.1
  port: 8000

# Without providers, each API goes to its official host with the caller's own key.
providers: []
# providers:
#   - id: http
#     label: openai
#     config:
#       url: https://api.openai.com/v1/chat/completions
#       headers: { Authorization: "Bearer {{env.OPENAI_API_KEY}}" }
#       # These two are for `wardgate redteam run`.
#       body: { model: gpt-4o-mini, messages: [{ role: user, content: "{{prompt}}" }] }
#       transform_response: json.choices[0].message.content

guard:
  model: builtin
  threshold: 0.8
  mode: block # or observe, which scores and reports and blocks nothing
  # docs/policy.md explains these. A profile (chat, rag, agent or coding) sets them for a kind of application.
  # actions: { user: block, tool: replace, document: replace, system: "off", tool_description: report }
  # document_tags: [context, document, documents]
  # tools: { "read_*": report }
  # trusted: ["A passage of your own.", "file://prompts/*.txt", "file://trusted.yaml"]

masking:
  enabled: true
  preset: default

access:
  keys: []
  # keys:
  #   - { name: support, key: "{{env.SUPPORT_KEY}}", rate_limit: 600 }
