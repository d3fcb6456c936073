name: google-genai
title: Google Gen AI
language: typescript
modules: ["@google/genai"]
checked: "@google/genai 3.6.1"

steps:
  - call: ["{generateContent,generateContentStream,sendMessage,sendMessageStream}", interactions.create]

runs:
  # Plain function declarations do not loop.
  - call: ["{generateContent,generateContentStream,sendMessage,sendMessageStream}"]
    when: [{option: tools, holds: [mcpToTool]}]
    unless: [{option: disable, equals: true}]
    limit: [maximumRemoteCalls]
    default-limit: 10
    advice:
      default: >-
        {name} calls its tools in memory. Set `automaticFunctionCalling.disable`, run the tool loop yourself, save
        `contents` after each turn, and load them at the next start.
