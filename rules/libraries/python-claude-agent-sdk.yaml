name: claude-agent-sdk
title: Claude Agent SDK
language: python
modules: [claude_agent_sdk, claude_code_sdk]
checked: claude-agent-sdk 0.2.184

runs:
  # Built-in tools are there unless `tools=[]`, and the transcript goes to disk with no option set.
  - call: ["^query"]
    unless: &one-turn
      - {option: max_turns, equals: 1}
      - {option: tools, equals: empty, without: [mcp_servers, agents]}
    limit: [max_turns]
    store: &store
      default: durable
      off-if: [{option: no-session-persistence, equals: null}]
      resume: [{option: resume}, {option: continue_conversation}]
      pauses-if: [{option: hooks, returns: defer}]
      id-field: session_id
      last-message: [ResultMessage]
      id-known-if: [{option: session_id}, {option: continue_conversation}]
    advice: &advice
      default: >-
        The SDK already writes the transcript. Save the session id from the first message of {name}, not from the final
        `ResultMessage`, and pass it as `ClaudeAgentOptions(resume=session_id)` after a restart.
      no-checkpoint: >-
        Remove `no-session-persistence` from `extra_args`. Save the session id from the first message of {name}, and
        pass it as `ClaudeAgentOptions(resume=session_id)` after a restart.

  - call: [ClaudeSDKClient]
    start: [ClaudeSDKClient.query]
    unless: *one-turn
    limit: [max_turns]
    store: *store
    advice: *advice

tools: ["^tool"]
