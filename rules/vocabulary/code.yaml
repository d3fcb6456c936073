# Names are the last resort: a callee is judged by these only where its behaviour cannot be seen, or has no signature.
# Each entry is a regular expression for a whole name in snake case, unless its comment says that it is searched for.

# Steps
tool-dispatch:
  - '(safe_|try_|do_)?a?(execute|exec|run|call|invoke|dispatch|handle|process)_((single|one|mcp|agent|pending|all|parallel)_)?(tool|tool_call|tool_use|function_call)s?(_async|_safely|_with_\w+)?'
  - '(execute|run)_agent_step|execute_step(_async)?|tool_call'
runs-tool: ['a?(execute|run|call|invoke|handle|handler|func|fn)', '', '\w*tools?']
tool-requests: ['\w*tool_?(call|use)s?\w*', 'function_calls?', 'end_turn']
tool-lists: ['(\w+_)?tools']
tool-routers: [tools_condition]
agents: ['(?!\w*(user|https?|proxy|ssh|socks|mock|keep_?alive|pool|retry|forever|super|global|tls)_?agent)(\w+_)?(sub)?agent\d?']
housekeeping:
  - (a?get|set|is|has|add|remove|on|off|to|with|from|as|list|register|unregister|load|save|update|clear|reset|format|print|log|find|validate|create|delete|emit|can|should|check|count)(_\w+)?
  - (safe_)?parse(_async)?|omit|pick|extend|partial|optional|model_(validate(_json)?|copy)
  - (a?close|destroy|dispose|stop|abort|cancel|kill|shutdown|cleanup|clean_up|init|initiali[sz]e|setup|configure|connect|disconnect|once|pause|copy|clone|dict|json|model_dump|describe|status|subscribe|unsubscribe|restore|interrupt|persist|flush|wait|end|bind|use|tool|post|put|patch|head|fetch)(_\w+)?
agent-verbs:
  - a?(run|execute|invoke|call|kickoff|start|resume|continue|step|next|act|think|work|plan|solve|process|handle)(_\w+)?
  - a?(chat|ask|query|prompt|send|respond|reply|answer|complete|generate|stream|predict|forward|initiate)(_\w+)?
models: ['(\w+_)?(llm|chat_model|language_model)(_\w+)?', '(\w+_)?(chain|crew|graph|runnable|agent_executor)']
generates: ['a?(invoke|kickoff|predict|chat|complete|completion|generate|stream|ask)(_(async|text|response|content|chat|events|json))?']
model-calls: ['a?(call|query|ask|invoke)_(llm|gpt|claude|openai|gemini)', 'llm_call', '(run|execute|invoke)_agent', 'generate_content(_async|_stream)?', '(a?create|stream)_chat_completion']
# Only where the call is also given one of `prompts-sent`.
prompt-calls: ['(generate|stream)_(text|object)|do_(generate|stream)|converse(_stream)?|invoke_model\w*|use_model|a?completion']
prompts-sent: ['messages|prompt|model_id']
request-verbs: ['a?(text_|stream_)?(chat|complete|completion|generate|inference|ask|stream|invoke)(_(chat|completion|text|response|stream|async|structured|json|with_tools))*']
# Searched for in the sorted names of such a call's options.
request-options: ['\bmessages\b', '\bmax_(new_|output_)?tokens\b', '\bprompt\b.* (system(_prompt)?|temperature)\b', '\bsystem_prompt\b']
chat-messages: ['(human|system|user|chat)_message']
fits-model: ['bind_tools|with_structured_output']
generated-clients: [baml_client]
# Searched for in a call as it is written, in a URL, in a file's text and in its words.
model-paths: ['\bchat\.completions\.(create|parse|stream)$', '(?i:client|api|openai)\.(beta\.)?responses\.(create|parse)$', '(?i:anthropic|claude)\w*\.(beta\.)?messages\.(create|stream)$', '\bAI\.run$']
# Only where the call is also given a `model`.
likely-model-paths: ['\.(responses|messages)\.(create|parse|stream)$']
# The last names of both kinds of path.
model-path-ends: ['create|parse|stream|run']
model-endpoints:
  - \bchat/completions|/v1/(messages|responses|completions)(?![/\w])|[gG]enerateContent|anthropic\.com/\S*messages$
  - ^(?!/)\S*(11434|\*)/?api/(chat|generate)$
  - /codex/responses$|[rR]awPredict$|/model/\S+/converse(-stream)?$|/text-generation/generation$|/v1/(chat-messages|completion-messages|workflows/run)$|/batches/\*/requests$
# Some part of each of those, as a file spells it.
model-addresses: ['completions|v1/(messages|responses|chat-|completion-|workflows/run)|enerateContent|anthropic|api/(chat|generate)(?![/\w])|codex|awPredict|/converse|text-generation|/batches/']
# Only where the body also names a `model`.
likely-model-endpoints: ['/(responses|messages|completions?|v\d/chat)$']
# Searched for in the sorted names of a request's fields.
model-bodies: ['\bmessages\b.* model\b', '\bcontents\b.* (generationConfig|systemInstruction)\b', '\bmax_tokens\b.* (messages|prompt)\b', '\bmodel\b.* prompt\b.* (stream|system|temperature)\b', '\binput\b.* instructions\b.* model\b']
call-reports: ['responses?|(response|output|completion)_(obj(ect)?|text|body)|outputs?|completion|choices|result|usage|(\w+_)?cost|latency(_ms)?|duration(_ms)?|(start|end)_time|timestamp|event(_type)?|status(_code)?|error|exception']
reply-statuses: ['ok|status(_code|_text)?|raise_for_status|is_(success|error)|reason']
request-bodies: ['body|json|data|content|payload']
encodes-body: ['stringify|model_dump(_json)?|asdict|\w*dumps|encode|from|bytes|dict|assign|(deep)?copy|structured_clone']
sends-request: ['post|request|stream|request_url|fetch|(create_|open_)?connect(ion)?']
addresses: ['ur[li]|path|endpoint|host(name)?']
other-endpoints: ['embed|/images/|/audio/|/moderations|count[-_]?[tT]okens|token[-_]count|/tokeniz|/rerank|/models/?$|/api/(tags|pull|show)']
model-request:
  - 'chat/completions'
  - '/v1/messages'
  - '/v1/responses'
  - '/v1/completions'
  - '/v1/workflows/run'
  - '/v1/chat-messages'
  - '/responses'
  - 'generationConfig'
  - 'generateText'
  - 'generateObject'
  - 'streamText'
  - 'modelId'
  - 'useModel('
  - 'baml_client'
  - 'batch_requests'
  - 'enerateContent'
  - 'api/chat'
  - 'api/generate'
  - 'anthropic.com'
  - 'chat.completions'
  - 'responses.create'
  - 'responses.parse'
  - '.run("@cf'
  - '.run(''@cf'
  - 'AI.run'
  - '"role"'
  - '''role'''
  - 'role: "'
  - 'role: '''
step-hints:
  - 'agent|coder|tool|step|llm|model|chain|crew|graph|runnable|function_?call|gpt|claude|openai|gemini|generate_?content|chat_?completion'

# Calls
plain-methods:
  - strip|lstrip|rstrip|remove(pre|suf)fix|lower|upper|startswith|endswith|splitlines|isdigit|trim(_start|_end)?|to_(lower|upper)_case
  - starts_with|ends_with|to_fixed|pad_(start|end)|char_at|substring|index_of|debug|isoformat|encode|decode
  - append|push|extend|keys|values|items|entries|includes|join|split|warn|warning|error|info|get|add|update|pop|copy
  - set|has|format|replace|remove|log|match|test|slice|stringify|sort|filter|find|some|every|concat|to_string|setdefault
  - map|flat_map|flat|for_each|reduce|at|find_(last_)?index|find_last|search|then|catch|finally|shift|unshift|splice|replace_all|clear|delete
common-methods:
  - get|set|add|has|append|push|pop|extend|update|keys|values|items|entries|copy|clear|remove|delete|insert|join|split
  - encode|decode|format|replace|map|filter|find|for_each|reduce|some|every|sort|slice|includes|match|test|search|read|write|close
  - create|list|retrieve|group|groups|json|text|then|catch|log|info|warn|error|on|emit|to_string|next|parse|count|index|start|call|apply|result|put
registers:
  - resolve|reject|on|once|off|use|handle(_once)?|listen|route|get|post|put|patch|delete|command|action|tool|register\w*|subscribe|set_interval|push|append|add|set|bind|partial|memo
  - (add|remove|set|on)_(?!timeout|immediate|done_callback)\w+|use_(?!effect)\w+|setattr|from_function|define_\w+|create_(?!task|ui_message_stream|data_stream|agent_ui)\w+|debounce|throttle|isinstance|callable|getattr|hasattr
  - connect|click|change|upload|observe|(\w+_)?watch(_file)?|schedule_job
  - async_(listen|track|subscribe|register|dispatcher_connect)\w*
# A package whose calls keep a function for a later time.
schedulers: ['.*cron(er)?|(node-|ap)?schedule']
runs-by-name: [run_action]
compiler-helpers: [__generator, __awaiter, __asyncGenerator, _regeneratorRuntime]
bodies: [execute, start, pull, action, fn, operation, try]
runs-functions:
  - (p_)?map\w*|imap\w*|starmap\w*|(progress_)?apply(_async)?|submit|to_thread|run_(in_\w+|sync)|start_soon|then|for_each|flat_map|add_done_callback
  - (p_)?(limit|retry)\w*|back_?off|thread|process|run|do|start_active_span|with_\w+|\$?transaction|set_(timeout|immediate)
runs-at-once:
  - then|catch|finally|run|run_(in_\w+|sync)|to_thread|submit|with|start_active_span|\$?transaction|set_(timeout|immediate)|promise
  - (\w+_)?(span|trace|traced|observation|lock|exclusive|reduce|each|all|parallel|series)(_async)?|pipe\w*|flat_map\w*
parts:
  - (on|before|after|pre|post|prepare|experimental)_\w+|execute|run|invoke|action|path|wrap_\w+|config(urable)?|settings|deps
  - \w*(tool|callback|hook|handler|middleware|fetch|client|session|transport|mount|model|llm|provider|agent|node|func|fn|coroutine)\w*
  - \w*(handoff|task|step|plugin|option|member|participant|capabilit|processor|listener|interceptor|workflow|graph|kwargs)\w*
schemas: ['\w*(parameters|properties|schema|description|name|type|arguments|input|content)']
token-caps: ['max_(output_|completion_|new_)?tokens|n(um)?_predict']
prompts-given: ['messages|prompt|input|contents']
queue-items: ['job|sqs_record|message_batch|consumer_record']
suffixes:
  - json[l5]?|ndjson|ya?ml|toml|txt|mdx?|rst|csv|tsv|xml|html?|log|tmp|temp|part|bak|lock|bin|dat|db|sqlite3?|pkl|pickle|parquet|np[yz]|pt
  - py|[cm]?[jt]sx?|sh|sql|pdf|docx?|xlsx?|pptx?|epub|tex|srt|vtt|ass|po|patch|diff|zip|gz|gif|png|jpe?g|webp|svg|wav|mp[34]|out
emits: [emit, emit_async, publish, dispatch_event]
takes-off: [shift, splice, popleft, get_nowait, pop]
converts: ['loads?|parse\w*|safe_(load|parse)|\w*validate\w*|from_\w+|to_(dict|json|list)|dumps?|model_dump|stringify|asdict|data|json|all|fetch(one|many|all)|first|one\w*|scalars?\w*|execute\w*|where|order_by|limit']
counts-up: [range, count, trange, repeat]
pure-modules: [builtins, json, re, textwrap, string, math, typing, collections, itertools, copy, yaml, ast, zod, pydantic, logging, traceback, time]
evaluates: [eval, exec, fetch, document, window, chrome, process]
instruments: ['(wrap|observe|track|trace|instrument|patch)_\w+']
imports-by-name: ['import_string|import_from_string|import_object']
finds-tool: ['(get|find)_tool(_by_name)?']
injects: ['resolve|get|inject|get_(instance|service)|use_injection']
builds-instance: ['model_validate\w*|model_construct|parse_\w+|from_(dict|json|orm)|create|find_one']
updates-rows: ['\w*(update|patch|modify|increment)\w*|commit|begin|flush']
commits: [commit, begin]
writes-rows: ['a?(commit|begin|flush|save|add|merge|put|replace|save_changes)']
row-filters: ['where\w*|filter\w*|exclude|eq|in_?|returning\w*|select\w*|query|order_by|limit']
joins: ['(left|right|full|inner|outer)_?(outer_)?join']
upserts: ['\w*upsert\w*|on_conflict\w*|merge|a?update_or_create']
row-pickers: [select, values, values_list, only, returning]
folder-tests: ['is_?dir(ectory)?']
agent-packages: ['(?!\w*(user|https?|proxy|keep_?alive|base)_?agent)\w*agents?(_\w+)?']
support-packages: ['\w*(token\w*|telemetry|instrumentation|otel|ui|icons?|eslint|types|provider\w*|base|keepalive)']
keeps-order: [sorted, sort, max, min, filter, find, find_index, some, every]
fan-outs: ['(p_)?map(_(limit|series|async|concurrent))?', 'imap(_unordered)?', 'starmap', '(progress_)?apply', 'from']
payloads: ['messages|prompt|inputs?|instructions|system|description|parameters|(\w+_)?schema|metadata|context|env']
option-bags: ['(\w+_)?(options|opts|config|kwargs)']
counts: ['\w*(count|limit)\w*']

# Guards
retries: ['(\w+_)?(attempts?|retry|retries|retrying|retried|tries|try|trying|backoff|fallback)(_\w+)?']
conversations: ['send(_\w+)?', 'chat', '(\w+_)?(step|turn)']
waits: ['(raw_|a)?input', 'question', 'prompt_async', '(get|read|wait_for|ask|prompt)_(for_)?(user|human)(_\w+)?', 'ask_question', 'read_line']
takes-job:
  - \w*(queue|inbox|channel|mailbox|bus)_(get|get_nowait|take|next|receive|dequeue|read)
  - (recv|receive|consume|dequeue|b[lr]pop|xread(group)?|accept|get_updates|listen)(_\w+)?
  - (claim|lease|reserve|poll|next|get_next|fetch_next|pop)_(\w+_)?(job|request|event|update|notification)s?
channels: ['(\w+_)?(websocket|ws|socket|consumer|subscription|sub|queue|inbox|channel|connection|events|messages|requests|updates|listen)', 'iter_(text|json)']
acknowledges: ['x?ack|basic_ack|acknowledge|complete_message']
settles: [resolve, set_result]
# As they are spelt: the keys of the messages that AWS delivers.
deliveries: [Records, ReceiptHandle]
plug-ins: ['(\w+_)?(hook|callback|listener|middleware|interceptor|guardrail|checker|(pre|post)_?processor)s?(_\w+)?']
cut-off: ['length|max_(output_)?tokens']
outcomes: ['success|ok|status|reason']
buttons: [button, form_submit_button]
ui-events: ['on_(\w+_)?(click(ed)?|press(ed)?|tap|change|submit|select|upload|key(_?(down|up))?|blur|focus|dismiss)']
listener-lists: ['\w*(listeners|subscribers|observers)']
api-keys: ['\w*api_?keys?']
due-jobs: ['due_\w+', '(get|fetch|list|find)_due(_\w+)?', 'unread_\w+']
starts-later: ['(async_)?create_(background_)?task|ensure_future|run_coroutine_threadsafe|(start_background|add)_task|async_(listen|track)\w*|call_(later|at|soon\w*)|thread|timer|set_(timeout|immediate)|queue_microtask|do']
tends-task: ['catch|finally|start|add_done_callback|set_name']
waits-for-work: ['gather|all|all_settled|race|a?wait(_\w+)?|join|as_completed|on_(idle|empty)|drain|result']
futures: ['promise|with_resolvers|(create_)?future|(create_)?task_group']
conduits: ['\w*(stream|queue|channel|emitter|subject|through|deferred)']
receives: ['(recv|receive)(_(text|json|bytes|str))?|listen']
reads-line: ['read_?line|readuntil|readexactly']
said: ['content|text|parts|prompt|input|message|query']
# Matched against the start of a prompt.
greetings:
  - (?i:\W*((just |please )?(say|reply|respond|answer)\b.{0,30}?)?\b(hi|hello|hey|ping|pong|ok|你好|测试)\b)
  - (?i:are you (there|available|working|online)|test(ing)?( (message|connection|prompt))?\W*$|this is a (\w+ )?test\b)
sends-task: ['(delay|apply_async)(_on_commit)?']
subscribes: ['on|once|subscribe|listen|add_(event_)?listener']
clocks: ['(utc_?)?now|time|monotonic']
sleeps: ['(\w+_)?sleep(_\w+)?', delay, wait, set_timeout]
polls: ['(\w+_)?(retrieve|poll|status|ready)(_\w+)?']
streams: ['\w*(stream|events|chat|query|run|process|receive|generate|send|complet)\w*']
completions: [as_completed, wait]
selects: ['range|slice|splice|islice|filter|difference(_by|_with)?|omit(_by)?|pick_by|without|skip|find_index|some|every|has|includes']
scalars: ['str|int|float|bool|bytes|string|number|boolean|void']
plain-types: ['path|base_model|datetime|enum|exception|error|uuid|event|lock']
same-receiver:
  - 'values|items|entries|copy|slice|filter|concat|flat|reverse|sort|bind|then|catch|finally|a?enter|get_state|model_copy|clone'
element-of-receiver: ['get|pop|popleft|shift|find|at|setdefault']
same-arguments:
  - 'list|tuple|sorted|reversed|iter|next|enumerate|zip|dict|cast|copy|deepcopy|tqdm|values|entries|assign|freeze'
  - 'resolve|all|from|from_entries|structured_clone|promisify|enter_(async_)?context'
  - 'cycle|chain|islice|deque|sample|track|sort_by|shuffle'
# Packages that hold or hand on the objects that they are given, and their calls that give one of them back.
carriers: ['collections|itertools|heapq|random|copy|pickle|dill|tqdm|rich|alive_progress|lodash(-es)?']
picks: ['next|choice|max|min|heappop|(deep)?copy|loads?|get|pop|popleft|shift|find|at']
runs-task: ['run|aio_run|submit|fn|a?invoke|remote|map|starmap']
starters: ['promise|observable|thread|timer|process|\w*stream']
broadcasts:
  - 'listener|subscriber|observer|emit(_\w+)?|publish(_\w+)?|broadcast(_\w+)?|dispatch_event|notify(_\w+)?'
resume-files: ['(\w+_)?(resume|backup|restore|continue)(_(from|file|path))*']
dispatches: ['send']
jumps: ['goto|ends|destinations']
service-writes: ['create|save|insert|update|upsert|store|put|post|mark']
service-reads: ['list|get|find|fetch|load|has|is']
filler: ['by|for|of|to|all|one|many|ids?|async|sync|or|with|review|data|element|value|dir(ectory)?|folder']
view-state: ['use_state|use_reducer|create_signal']
gathers: ['gather|all|all_settled']
submits: ['submit|apply_async|create_task|ensure_future']
model-modules:
  - '\w*(llm|gpt|llama|openai|anthropic|claude|gemini|mistral|cohere|groq|deepseek|qwen|genai|grok)\w*'
# With `prompt=` or `messages=`, on something that is named for a model.
asking-verbs: ['a?(call|create|run|query|request|send)(_(single|async|sync|model|api))?']
model-verbs:
  - 'a?(prompt|send_message|chat|ask|complete|completion|generate|invoke)(_(async|text|response|content|stream|with_meta))?'
same-items: ['enumerate|entries|items|values|keys|tqdm|sorted|list|zip']
file-writes: ['save|export|savefig|(save|write|export)_(to_|text_)?(file|pdf|as)(_atomic)?|to_(file|csv|excel|parquet)']
buffers: ['(bytes|string)_?io']
file-reads: ['(load|read|parse|from)_(from_|text_)?file|(file|path)_exists']
runs-agent: ['a?run(_sync|_async|_stream(ed)?)?|a?invoke|a?chat|a?stream|prompt|generate|llm_response(_async)?']
agent-classes: ['(?!\w*(user|https?|proxy)_?agent)(\w+_)?(agent|coder)']
shared-state: ['(session_)?state|locals|global|global_this|globals']
writing-requests: ['post|put|patch']
exit-hooks: ['on|once|register|signal|add_event_listener']
exits: ['atexit|sig(int|term)|(before_?)?(exit|unload)']
line-readers: ['create_interface|iter|enumerate']

# Stores
saves:
  - a?(save|write|store|persist|put|set|update|record|create|commit|append|add)_(\w+_)?(checkpoint|snapshot)(s|er|_store)?(_\w+)?
  - a?(save|write|store|persist)_(\w+_)?(state|session|progress|transcript)(_\w+)?
  - checkpoint
loads:
  - a?(load|read|restore|get|fetch|find|resume|recover)_(\w+_)?(checkpoint|snapshot)(s|er|_store)?(_\w+)?
  - a?(load|read|restore|resume|recover)_(\w+_)?(state|session|progress|transcript)(_\w+)?
effects: ['use_(layout_)?effect']
intervals: [set_interval, add_job]
background: [thread, create_task, ensure_future, start_soon]
all-of: [every, all]
view-stores: [zustand]
sets-state: ['set(_state)?']
fills-object: [setattr, assign]
in-thread: [to_thread, run_in_executor, run_in_threadpool, run_sync]
checkpoint-objects: ['(\w+_)?(checkpoint|snapshot)s?(_(store|map|cache))?']
store-objects: ['(\w+_)?(store|storage|repo|repository|db|database|kv|cache|checkpointer|persistence|saver|journal|backend|artifacts|checkpoints|bucket|ledger)']
store-writes: ['a?(save|put|set|write|persist|store|insert|upsert|append|record|mark|commit|update)(_\w+)?']
store-reads: ['a?(get|list|query|search|find|lookup|exists|has|contains|fetch|load|read|select|count)(_\w+)?']
client-writes: ['(a|async_)?(save|put|set|write|persist|store|insert|upsert|append|record|mark|update|index|add|create|modify|patch|upload)(_\w+)?']
record-saves: ['a?save(_\w+)?']
client-reads: ['(a|async_)?(get|list|query|search|find|lookup|exists|has|contains|fetch|load|read|select|count|retrieve|scroll|all|first)(_\w+)?']
service-clients: ['\w*(client|store|storage|db|base|api|service|search|table|kv|pinecone|github|gitlab|octokit|jira|imaplib)(_\w+)?', 'connect\w*']
filters: ['filter\w*|where|q|query|queries|formula|jql|unseen']
coding-agents: ['(claude_agent|codex|copilot)_sdk']
transcripts: ['(\w+_)?(messages|history|transcript)']
hooks: ['(on|after)_(\w+_)?(step|turn|pass|item|iteration|round|checkpoint|batch|chunk|result)(_(done|end|finish|finished|complete|completed))?', '(save|persist|checkpoint|store)(_\w+)?', 'step_(hook|callback)']
displays: ['\w*(tool|token|progress|stream)\w*', on_chunk]
keeps: ['(add|append|push|record|remember)(_\w+)?']
bookkeeping: ['\w*(tokens?|cost|usage|count|errors?|failures?|failed|elapsed|duration|stats|warnings?|logs?)(_\w+)?']
logs: ['(\w+_)?(log|logs|logger|logging|trace|metrics?|telemetry|audit)(_\w+)?', 'print|debug|info|warn|warning|error|echo|pprint']
# Searched for in a path or a table's name.
gets-credentials: ['\w*((access|id|refresh|auth|bearer)_token|api_key|credential)s?']
settings-places: ['(^|[^a-z])(config|settings?|preferences?|credentials?|auth|permissions?|secrets?)([^a-z]|$)', '\.(env|ini|toml|lock|pid)$']
status-fields: ['(\w+_)?(status|state)']
settings-savers: ['\w*(settings|preferences)\w*']
settings-tables: ['\w*(setting|preference|credential|permission|usage|metric|quota)']
log-places: ['(^|[^a-z])(logs?|trace|traces|metrics?|debug|telemetry|usage|stdout|stderr|audit)([^a-z]|$)', '\.(gif|png|jpe?g|webp|svg|wav|mp[34])$']
sql-methods: ['(\w+_)?(execute|executemany|exec|query|prepare|run|all|get|fetch|fetchrow|fetchval|fetchone|fetchall|sql|raw|text|unsafe|read_sql)(_\w+)?']
selects-table: ['from|from_|table|collection|get_collection|model|get_repository|\w+_table|select_from|insert_into|update_table|query|knex|default']
selects-document: [doc, document]
handles: ['self|this|db|database|session|conn|connection|client|tx|trx|objects|supabase|prisma|cursor|schema|models?|query']
row-plumbing: ['id|\w+_id|where|data|rows|eq|filter|filter_by|select|update|from|set|table|execute|db|session|self|objects|all|query|prisma|']
same-path: ['str|string|fspath|open|expanduser|abspath|realpath|normpath|normalize(_path)?|absolute|as_posix|to_string|strip|trim|lower|create_write_stream|writer|dict_writer|file|dedent|text|sql']
path-builders: ['join|joinpath|resolve|(pure_|posix_)?path|url|with_suffix|with_name|with_stem|format|replace|concat|ref|doc|blob|bucket|from']
path-editors: [with_suffix, format, replace, concat]
base-classes: ['base\w*|\w*abc|session|protocol']
in-memory: ['\w*memory\w*']

# Impact
experiments: ['(example|demo)s?(_\w+)?|\w+_(example|demo)|samples|experiment(s|al)|playground|scratch|legacy|deprecated|tutorials?|cookbook']
tooling: ['(\w+_)?(evals?|bench(marks?)?)|evaluation|scripts']
commands: ['(\w+_)?(cli|commands?|workers?|jobs?|cron|bin)']
command-marks: ['(\w+_)?(command|worker|job|task|cron|actor|processor)']
throttles: ['\w*(limit|limiter|limited|semaphore|throttle|throttled|queue)', 'sem|acquire']
entry-points: ['get|post|put|patch|delete|handler?|main|cli|activate|default|run|fetch|scheduled|loader|action|(\w+_)?page']
