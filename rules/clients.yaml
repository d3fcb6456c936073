# The model clients that take a transport, and how `ax-audit fix` gives them one that replays.
# ax_audit/fix/clients.py has the schema, and says what each key means.

- language: python
  modules: [openai]
  checked: openai 3.76.1
  calls: [OpenAI, AzureOpenAI, Client]
  options:
    http_client: default_client("openai")

- language: python
  modules: [openai]
  checked: openai 3.76.1
  calls: [AsyncOpenAI, AsyncAzureOpenAI, AsyncClient]
  options:
    http_client: default_client("openai", is_async=True)

- language: python
  modules: [anthropic]
  checked: anthropic 2.25.0
  calls: [Anthropic, AnthropicVertex, Client]
  options:
    http_client: default_client("anthropic")

- language: python
  modules: [anthropic]
  checked: anthropic 2.25.0
  calls: [AsyncAnthropic, AsyncAnthropicVertex, AsyncClient]
  options:
    http_client: default_client("anthropic", is_async=True)

- language: python
  modules: [groq]
  checked: groq 1.7.0
  calls: [Groq]
  options:
    http_client: default_client("groq")

- language: python
  modules: [groq]
  checked: groq 1.7.0
  calls: [AsyncGroq]
  options:
    http_client: default_client("groq", is_async=True)

- language: python
  modules: [cerebras.cloud.sdk]
  checked: cerebras-cloud-sdk 2.0.0
  calls: [Cerebras]
  options:
    http_client: default_client("cerebras.cloud.sdk")

- language: python
  modules: [cerebras.cloud.sdk]
  checked: cerebras-cloud-sdk 2.0.0
  calls: [AsyncCerebras]
  options:
    http_client: default_client("cerebras.cloud.sdk", is_async=True)

- language: python
  modules: [llama_index.llms.openai]
  checked: llama-index-llms-openai 0.9.1
  calls: [OpenAI]
  options:
    http_client: default_client("openai")
    async_http_client: default_client("openai", is_async=True)
  # Without reuse, each call closes its client.
  conflicts: reuse_client|openai_client=

- language: python
  modules: [google.genai]
  checked: google-genai 3.12.0
  needs: google-genai 1.46
  calls: [Client]
  options:
    http_options.httpx_client: default_client()
    http_options.httpx_async_client: default_client(is_async=True)
  conflicts: client_args|aiohttp_client
  note: a Google client that is given an httpx client no longer loads a default client certificate for mTLS

- language: python
  modules: [langchain_openai]
  checked: langchain-openai 1.8.11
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
  calls: [ChatAnthropic]
  options:
    http_client: default_client("anthropic")
    http_async_client: default_client("anthropic", is_async=True)
  conflicts: anthropic_proxy|ANTHROPIC_PROXY|\bclient=

- language: python
  modules: [langchain, langchain_*]
  calls: [init_chat_model, "Chat{Ollama,Groq,Bedrock*,Google*,Vertex*,Mistral*,Cohere,DeepSeek,LiteLLM,XAI,HuggingFace}"]

- language: python
  modules: [pydantic_ai.providers.openai]
  checked: pydantic-ai 2.82.0
  calls: [OpenAIProvider]
  options:
    http_client: default_client("openai", is_async=True)
  conflicts: \bopenai_client=

# Only LiteLLM's OpenAI and Azure providers use these sessions.
- language: python
  modules: [litellm]
  checked: litellm 1.114.2
  calls: [completion, acompletion]
  models: gpt-|o[1-9]\b|openai/|azure/
  settings:
    client_session: default_client()
    aclient_session: default_client(is_async=True)
  conflicts: ssl_verify|ssl_certificate|\bclient=|["'](claude-|anthropic/|gemini|vertex_ai/|bedrock/|ollama|openrouter/|groq/)
  note: LiteLLM replays only the models of its OpenAI and Azure providers

- language: typescript
  modules: [openai, openai/index]
  checked: openai 6.49.0
  calls: [default, OpenAI, AzureOpenAI]
  options: { fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@anthropic-ai/sdk"]
  checked: "@anthropic-ai/sdk 1.25.0"
  calls: [default, Anthropic]
  options: { fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: [groq-sdk]
  checked: groq-sdk 1.6.0
  calls: [default, Groq]
  options: { fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@cerebras/cerebras_cloud_sdk"]
  checked: "@cerebras/cerebras_cloud_sdk 1.91.0"
  calls: [default, Cerebras]
  options: { fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@google/genai"]
  checked: "@google/genai 2.32.0"
  needs: "@google/genai 2.24"
  calls: [GoogleGenAI]
  options: { httpOptions.fetch: "" }
  note: a Google client that is given a `fetch` has Node's limit of five minutes for a reply to start

- language: typescript
  modules: ["@langchain/openai"]
  checked: "@langchain/openai 1.5.8"
  calls: [ChatOpenAI, AzureChatOpenAI]
  options: { configuration.fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: ["@langchain/anthropic"]
  checked: "@langchain/anthropic 1.6.6"
  calls: [ChatAnthropic]
  options: { clientOptions.fetch: "" }
  conflicts: httpAgent|dangerouslyAllowBrowser

- language: typescript
  modules: [langchain, langchain/*, "@langchain/*"]
  calls: [initChatModel, "Chat{Ollama,Groq,Bedrock*,Google*,Vertex*,Mistral*,Cohere,DeepSeek,XAI}"]

- language: typescript
  modules: ["@ai-sdk/{openai,openai-compatible,azure,anthropic,google,groq,deepseek,mistral,xai}"]
  checked: the providers of AI SDK 6.0, and @ai-sdk/openai 4.0.133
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
