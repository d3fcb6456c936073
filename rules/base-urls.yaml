# The environment through which `drill --model` points a program's clients at its endpoint.
# Under `urls`, each variable has the path that its clients expect after the host.
providers:
  - host: api.openai.com
    urls: {OPENAI_BASE_URL: /v1, OPENAI_API_BASE: /v1}
    keys: [OPENAI_API_KEY]
  - host: "*.azure.com"
    urls: {AZURE_OPENAI_ENDPOINT: "", AZURE_API_BASE: ""}
    keys: [AZURE_OPENAI_API_KEY, AZURE_API_KEY]
  - host: api.anthropic.com
    urls: {ANTHROPIC_BASE_URL: "", ANTHROPIC_API_URL: "", ANTHROPIC_API_BASE: ""}
    keys: [ANTHROPIC_API_KEY]
  - host: "*.googleapis.com"
    urls: {GOOGLE_GEMINI_BASE_URL: "", GOOGLE_VERTEX_BASE_URL: "", GEMINI_API_BASE: /v1beta}
    keys: [GOOGLE_API_KEY, GEMINI_API_KEY, GOOGLE_GENERATIVE_AI_API_KEY]
  - host: api.groq.com
    urls: {GROQ_BASE_URL: "", GROQ_API_BASE: ""}
    keys: [GROQ_API_KEY]
  - host: api.mistral.ai
    urls: {MISTRAL_BASE_URL: /v1, MISTRAL_API_BASE: /v1, MISTRAL_AZURE_API_BASE: /v1}
    keys: [MISTRAL_API_KEY]
  - host: openrouter.ai
    urls: {OPENROUTER_BASE_URL: /api/v1, OPENROUTER_API_BASE: /api/v1}
    keys: [OPENROUTER_API_KEY]
  - host: ollama.com
    urls: {OLLAMA_HOST: "", OLLAMA_API_BASE: "", OLLAMA_BASE_URL: ""}
    keys: [OLLAMA_API_KEY]

# With the stand-in only: these libraries would otherwise call a fixed address of their own.
stand-in:
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
  OPENAI_AGENTS_DISABLE_TRACING: "true"
