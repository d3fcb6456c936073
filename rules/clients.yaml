# The model clients that take a transport, and how `ax-audit fix` gives them one that replays.
# ax_audit/fix/clients.py has the schema, and says what each key means.

- language: python
  modules: [openai]
  checked: openai 3.76.1
  serves: &python-openai
    openai: ""
    instructor: ""
    openai-agents: \bopenai_client=|set_default_openai_client
    pydantic-ai: \bopenai_client=
  step: &openai-step (completions|responses)\.(with_\w+\.)?(create|parse|stream)\b
  calls: [OpenAI, AzureOpenAI, Client]
  options:
    http_client: default_client("openai")

- language: python
  modules: [openai]
  checked: openai 3.76.1
  serves: *python-openai
  step: *openai-step
  calls: [AsyncOpenAI, AsyncAzureOpenAI, AsyncClient]
  options:
    http_client: default_client("openai", is_async=True)

- language: python
  modules: [anthropic]
  checked: anthropic 2.25.0
  serves: &python-anthropic { anthropic: "", instructor: "", pydantic-ai: \banthropic_client= }
  step: &anthropic-step messages\.(with_\w+\.)?(create|parse|stream|tool_runner|toolRunner)\b
  calls: [Anthropic, AnthropicVertex, Client]
  options:
    http_client: default_client("anthropic")

- language: python
  modules: [anthropic]
  checked: anthropic 2.25.0
  serves: *python-anthropic
  step: *anthropic-step
  calls: [AsyncAnthropic, AsyncAnthropicVertex, AsyncClient]
  options:
    http_client: default_client("anthropic", is_async=True)

- language: python
  modules: [google.genai]
  checked: google-genai 3.12.0
  needs: google-genai 1.46
  serves: { google-genai: "" }
  step: models\.generate_content
  calls: [Client]
  options:
    http_options.httpx_client: default_client()
    http_options.httpx_async_client: default_client(is_async=True)
  conflicts: client_args|aiohttp_client
  note: a Google client that is given an httpx client no longer loads a default client certificate for mTLS

- language: python
  modules: [langchain_openai]
  checked: langchain-openai 1.8.11
  serves: &langchain { langchain: "", langgraph: "", deepagents: "" }
  step: &langchain-step \.a?(invoke|stream|batch)\(
  calls: [ChatOpenAI, AzureChatOpenAI]
  options:
    http_client: default_client("openai")
    http_async_client: default_client("openai", is_async=True)
  conflicts: openai_proxy|OPENAI_PROXY|http_socket_options
  # A model with an HTTP client of its own no longer asks OpenAI for a stream's usage by default.
  restores:
    - { call: ChatOpenAI, option: stream_usage, value: uses_own_endpoint("OPENAI"), unless: [base_url, openai_api_base] }
  note: >-
    LangChain's OpenAI models, once they have an HTTP client, refuse OPENAI_PROXY, and count a stream's tokens only
    as `stream_usage` says

- language: python
  modules: [langchain_anthropic]
  checked: langchain-anthropic 1.9.3
  needs: langchain-anthropic 1.8
  needs_proof: true
  serves: *langchain
  step: *langchain-step
  calls: [ChatAnthropic]
  options:
    http_client: default_client("anthropic")
    http_async_client: default_client("anthropic", is_async=True)
  conflicts: anthropic_proxy|ANTHROPIC_PROXY|\bclient=

- language: python
  modules: [langchain, langchain_*]
  serves: *langchain
  step: *langchain-step
  calls: [init_chat_model, "Chat{Ollama,Groq,Bedrock*,Google*,Vertex*,Mistral*,Cohere,DeepSeek,LiteLLM,XAI,HuggingFace}"]

- language: python
  modules: [pydantic_ai.providers.openai]
  checked: pydantic-ai 2.82.0
  serves: { pydantic-ai: "" }
  step: agent\.(run|run_sync|run_stream|iter)\(
  calls: [OpenAIProvider]
  options:
    http_client: default_client("openai", is_async=True)
  conflicts: \bopenai_client=

# Only LiteLLM's OpenAI and Azure providers use these sessions.
- language: python
  modules: [litellm]
  checked: litellm 1.114.2
  serves: { litellm: "[\"'](gpt-|o[1-9]\\b|openai/|azure/)" }
  step: \ba?completion\(
  calls: [completion, acompletion]
  settings:
    client_session: default_client()
    aclient_session: default_client(is_async=True)
  conflicts: ssl_verify|ssl_certificate|\bclient=|["'](claude-|anthropic/|gemini|vertex_ai/|bedrock/|ollama|openrouter/|groq/)
  note: LiteLLM replays only the models of its OpenAI and Azure providers

- language: typescript
  modules: [openai, openai/index]
  checked: openai 6.49.0
  serves: { openai: "", instructor: "", openai-agents: setDefaultOpenAIClient|OpenAI\w+Model }
  step: *openai-step
  calls: [default, OpenAI, AzureOpenAI]
  options: { fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@anthropic-ai/sdk"]
  checked: "@anthropic-ai/sdk 1.25.0"
  serves: { anthropic: "" }
  step: *anthropic-step
  calls: [default, Anthropic]
  options: { fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@google/genai"]
  checked: "@google/genai 2.32.0"
  needs: "@google/genai 2.24"
  serves: { google-genai: "" }
  step: models\.generateContent
  calls: [GoogleGenAI]
  options: { httpOptions.fetch: "" }
  note: a Google client that is given a `fetch` has Node's limit of five minutes for a reply to start

- language: typescript
  modules: ["@langchain/openai"]
  checked: "@langchain/openai 1.5.8"
  serves: *langchain
  step: *langchain-step
  calls: [ChatOpenAI, AzureChatOpenAI]
  options: { configuration.fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@langchain/anthropic"]
  checked: "@langchain/anthropic 1.6.6"
  serves: *langchain
  step: *langchain-step
  calls: [ChatAnthropic]
  options: { clientOptions.fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: [langchain, langchain/*, "@langchain/*"]
  serves: *langchain
  step: *langchain-step
  calls: [initChatModel, "Chat{Ollama,Groq,Bedrock*,Google*,Vertex*,Mistral*,Cohere,DeepSeek,XAI}"]

- language: typescript
  modules: ["@ai-sdk/{openai,openai-compatible,azure,anthropic,google,groq,deepseek,mistral,xai}"]
  checked: the providers of AI SDK 6.0, and @ai-sdk/openai 4.0.133
  serves: { ai-sdk: "", mastra: "", voltagent: "" }
  step: \b(generate|stream)(Text|Object)\b
  calls: ["create{OpenAI,OpenAICompatible,Azure,Anthropic,GoogleGenerativeAI,Groq,DeepSeek,Mistral,Xai}"]
  instances:
    openai: createOpenAI
    azure: createAzure
    anthropic: createAnthropic
    google: createGoogleGenerativeAI
    groq: createGroq
    deepseek: createDeepSeek
    mistral: createMistral
    xai: createXai
  options: { fetch: "" }
