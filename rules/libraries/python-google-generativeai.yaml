name: google-generativeai
title: Google Generative AI
language: python
modules: [google.generativeai]
checked: google-generativeai 0.8.6

steps:
  - call: ["{generate_content,generate_content_async,send_message,send_message_async}", "^{generate_text,chat}"]

runs:
  - call: ["start_chat.{send_message,send_message_async}"]
    when: [{option: enable_automatic_function_calling}]
    history: [history]
    advice:
      default: >-
        Automatic function calling keeps its turns in memory. Turn `enable_automatic_function_calling` off, run the tool
        loop yourself, save `chat.history` after each turn, and pass it back as `start_chat(history=...)`.
