name: google-generative-ai
title: Google Generative AI and Vertex AI (older clients)
language: typescript
modules: ["@google/generative-ai", "@google-cloud/vertexai", firebase/ai, firebase/vertexai]
checked: no release

steps:
  - call: ["{generateContent,generateContentStream,sendMessage,sendMessageStream}"]
