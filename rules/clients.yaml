# Through which HTTP library each model client sends, in a protocol that a cache of replies would know. A hook on that
# library serves the client. ax_audit/catalog/clients.py has the schema, and says what each key means.

# Calls that keep their state with the provider, or that speak another protocol.
- language: python
  calls:
    - "{openai,anthropic}.**.{threads,thread,*Bedrock}"
    - google.genai.**.interactions
    - langchain_{aws,google_vertexai,cohere,huggingface,ibm}.{Chat*,*LLM,VertexAI,Cohere,HuggingFacePipeline}
    - langchain_community.{llms,chat_models}.**.{*Bedrock*,*Vertex*,*LlamaCpp,HuggingFace*,GPT4All,*Tongyi}
    - llama_index.llms.{bedrock*,vertex,gemini,cohere,huggingface*,llama_cpp}
    - pydantic_ai.models.{bedrock,cohere,xai}
    - smolagents.**.{TransformersModel,MLXModel,VLLMModel,AmazonBedrock*}
    - agents.{realtime,voice,OpenAIResponsesWSModel,responses_websocket_session}

- language: python
  calls: [openai]
  checked: openai 3.76.1 and 2.54.0
  through: [httpx, httpx2]

- language: python
  calls:
    - "{anthropic,groq,cerebras,mistralai,ollama,llama_index.llms.openai}"
    - langchain_{openai,anthropic,ollama}.*Chat*
  checked: >-
    anthropic 2.25.0, groq 1.7.0, cerebras-cloud-sdk 2.0.0, mistralai 3.12.0, ollama 0.6.5, langchain-openai 1.8.11,
    langchain-anthropic 1.9.3, llama-index-llms-openai 0.9.1
  through: [httpx, httpx2]

# Its asynchronous calls prefer aiohttp, where that is installed.
- language: python
  calls: [google.genai]
  checked: google-genai 3.12.0
  through: [httpx, httpx2, aiohttp, requests]

# DSPy is not among these: 3.5 opens its own sockets.
- language: python
  calls:
    - "{litellm,instructor,langchain,langchain_*,langgraph*,deepagents,llama_index,agents,swarm,pydantic_ai,crewai}"
    - "{smolagents,autogen_*,google.adk}"
  checked: >-
    litellm 1.114.2, langchain 1.5.0, langgraph 1.2.22, openai-agents 0.24.0, pydantic-ai 2.82.0, crewai 1.15.30,
    google-adk 2.13.0, instructor 1.18.0, smolagents 1.26.0, autogen-agentchat 0.7.5
  through: [httpx, httpx2]
  delegates: true
  unless: (bedrock\w*|sagemaker\w*|cohere\w*|google_vertexai|replicate)[/:]

- language: typescript
  calls:
    - openai.**.{threads,decisions}
    - "@google/genai.**.interactions"
    - "@ai-sdk/{amazon-bedrock,cohere}"
    - "{ai-sdk-provider-*,workers-ai-provider}"
    - "@langchain/{aws,cohere,mistralai,google-vertexai*,groq,cerebras}.Chat*"
    - "@openai/agents*.{OpenAIResponsesWSModel,withResponsesWebSocketSession}"
    - "@openai/agents/realtime"

# Earlier releases bring node-fetch with them.
- language: typescript
  calls: [openai]
  checked: openai 4.104.0, 5.0.0 and 7.79.0
  through: [fetch]
  captures: true
  since: {openai: "5"}

- language: typescript
  calls: ["@anthropic-ai/sdk"]
  checked: "@anthropic-ai/sdk 0.39.0, 0.50.4 and 1.25.0"
  through: [fetch]
  captures: true
  since: {"@anthropic-ai/sdk": "0.50"}

- language: typescript
  calls: [groq-sdk]
  checked: groq-sdk 0.37.0 and 1.6.0
  through: [fetch]
  captures: true
  since: {groq-sdk: "1"}

# The module's ready-made client is made as it is imported, which may be before any hook.
- language: typescript
  calls: [ollama.Ollama, "@langchain/ollama.{ChatOllama,Ollama}"]
  checked: ollama 0.6.4
  through: [fetch]
  captures: true

- language: typescript
  calls: ["@google/{genai,generative-ai}", "@ai-sdk/*"]
  checked: "@google/genai 1.52.0 and 3.6.1, @google/generative-ai 0.24.1, @ai-sdk/openai 4.0.133"
  through: [fetch]

# These make their client at the first request.
- language: typescript
  calls: ["@langchain/openai.*Chat*"]
  checked: "@langchain/openai 1.8.5"
  through: [fetch]
  since: &openai {"@langchain/openai": "0.5.14"}

- language: typescript
  calls: ["@langchain/anthropic.Chat*"]
  checked: "@langchain/anthropic 1.6.6"
  through: [fetch]
  since: {"@langchain/anthropic": "0.3.23"}

- language: typescript
  calls: ["{langchain,langchain/*,@langchain/*,deepagents}"]
  checked: langchain 1.6.7
  through: [fetch]
  delegates: true
  since: *openai

- language: typescript
  calls: ["{ai,@mastra/*,@google/adk}"]
  checked: "ai 6.0.347 and 7.1.5, @mastra/core 1.85.0, @google/adk 2.0.0"
  through: [fetch]
  delegates: true

# A default client may be set anywhere.
- language: typescript
  calls: ["@openai/agents*"]
  checked: "@openai/agents 0.20.0"
  through: [fetch]
  delegates: true
  captures: true
