name: copilot-sdk
title: GitHub Copilot SDK
language: python
modules: [copilot]
checked: github-copilot-sdk 1.0.28

runs:
  # The built-in tools need no option, and a session goes to disk unasked.
  - call: ["{create_session,resume_session,CopilotSession}.{send,send_and_wait*}"]
    store:
      default: durable
      resume: [{call: [resume_session], anywhere: true}]
    advice:
      default: >-
        {name} already writes its session to disk. Create it with a `session_id` that a restart can find, and pass that
        to `resume_session` at the next start.
