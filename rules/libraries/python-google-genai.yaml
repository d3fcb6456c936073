name: google-genai
title: Google Gen AI
language: python
modules: [google.genai]
checked: google-genai 3.3.0

steps:
  - call:
      - "models.{generate_content,generate_content_stream}"
      - "{send_message,send_message_stream}"
      - interactions.create

runs:
  # Given Python functions as tools, the client calls them and asks again by itself.
  - call: ["models.{generate_content,generate_content_stream}", "{send_message,send_message_stream}"]
    when: [{option: tools, callable: true}]
    unless: [{option: disable, equals: true}]
    limit: [maximum_remote_calls]
    default-limit: 10
    history: [contents, history]
    advice:
      default: >-
        Automatic function calling keeps its turns in memory. Set `automatic_function_calling` to
        `AutomaticFunctionCallingConfig(disable=True)`, run the tool loop yourself, and save `contents` after each turn.
