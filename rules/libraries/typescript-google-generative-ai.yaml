name: google-generative-ai
title: Google Generative AI and Vertex AI (older clients)
language: typescript
modules: ["@google/generative-ai", "@google-cloud/vertexai", firebase/ai, firebase/vertexai]
checked: "@google/generative-ai 0.24.1, @google-cloud/vertexai 1.12.0"

steps:
  - call: ["{generateContent,generateContentStream,sendMessage,sendMessageStream}"]
