id: context-no-checkpoint-resume
layer: arch
category: context
feature: agent-dashboard
tier: backlog
tier-reason: Lost work costs time and model spend, but breaks no run that finishes.
summary: Finished agent work should survive an interruption.
detail: >-
  A step is a call that generates with a language model, runs an agent, or executes a tool for one. A run drives
  several steps toward one task: a loop, three or more steps in a row, or a framework's own loop. A run passes when it
  writes its progress outside the process as it goes, and some code reads that back to continue; or when a framework's
  durable store or a durable engine does both for it.

reasons:
  no-checkpoint:
    result: fail
    summary: nothing is saved as the run goes
    detail: >-
      No write leaves the process between one step and the next, so a crash, deploy or timeout loses every finished
      step. Logs, metrics and UI events do not count, unless a resume reads them.
    remedy: After each step, write the position and the results to a file or database. At the start, read them back.
  saved-only-at-end:
    result: fail
    summary: results are saved only when the run ends
    detail: >-
      The results are written after the run, or in a finally block, error handler or on-finish callback around all of
      it. A killed process reaches none of these.
    remedy: Move the write inside the run, after each step, and skip what it already holds at the start.
  no-resume:
    result: fail
    summary: progress is saved but never read back
    detail: >-
      The run writes as it goes, but no read of that store decides what runs or supplies a finished step's result. A
      value that is loaded and only logged is no resume.
    remedy: Read the store before the run, and skip or reuse the steps that it holds.
  volatile-store:
    result: fail
    summary: checkpoints live in process memory
    detail: The run's checkpoints go to a map, an in-memory saver or an in-memory database, and die with the process.
    remedy: Keep the same checkpoints in a file or database.
  client-only-resume:
    result: fail
    summary: the client offers a resume that the server cannot perform
    detail: A client reconnects or restores, but no server code in this project keeps the run and serves it again.
    remedy: Keep the stream on the server and add the route that serves it again, or remove the offer.
  partial-snapshot:
    result: warn
    summary: the position is saved without the results
    detail: The resume skips finished steps, but what they produced was only in memory, so the output lacks them.
    remedy: Save the accumulated results in the same write as the position, and restore both.
  unstable-run-id:
    result: warn
    summary: the checkpoint's key is new at each start
    detail: The key comes from the clock or a random id and is never handed out, so a restart looks in an empty place.
    remedy: Derive the key from the input, or show it and accept it back.
  checkpoint-before-step:
    result: warn
    summary: an item is marked done before its work
    detail: A crash between the mark and the step makes the resume skip an item that was never done.
    remedy: Write the mark after the step's result is stored.
  torn-write:
    result: warn
    summary: the state file is overwritten in place
    detail: A crash during the write leaves the only state file cut short, and the resume cannot parse it.
    remedy: Write a temporary file beside it, then rename that over it.
  temp-dir-store:
    result: warn
    summary: the checkpoint is in the temporary folder
    detail: A reboot, a new container or a clean-up job empties the system's temporary folder.
    remedy: Keep the checkpoint beside the output, or in the user's state folder.
  unguarded-side-effect:
    result: warn
    summary: a replayed step sends or charges again
    detail: A step that is run again on resume sends a message or takes a payment, with no idempotency key or receipt.
    remedy: Pass an idempotency key made from the run and the item, or record a receipt and test it first.
  resumes-cancelled:
    result: warn
    summary: recovery restarts cancelled runs
    detail: The recovery loop selects runs that their user asked to stop, and starts them again.
    remedy: Finish the cancellation at start-up, and select only queued and running runs.
  own-checkpoint:
    result: pass
    summary: the run saves as it goes and reads that back
    detail: A write between steps leaves the process, and a read of the same store decides what runs.
  framework-store:
    result: pass
    summary: the framework's store is durable and is continued from
    detail: The store outlives the process and is written at each step, and the framework or the code continues from it.
  durable-engine:
    result: pass
    summary: a durable engine records each step
    detail: Each step is a recorded unit, which the engine skips when it replays the workflow.
  covered:
    result: pass
    summary: an outer run that passes covers this one
    detail: This run is reached only from runs that pass. A crash costs one of their steps.
  external-store:
    result: unknown
    summary: the store comes from outside the scanned code
    detail: A caller, a launcher or configuration chooses the store, so the code does not show whether it is durable.
  external-hook:
    result: unknown
    summary: a per-step hook comes from outside the scanned code
    detail: Each step's result is handed to a function that the caller supplies, which may save it.
  single-step:
    result: skip
    summary: one step only
    detail: One step, an agent with no tools, or alternatives on branches that exclude each other.
  short:
    result: skip
    summary: too short to need a checkpoint
    detail: >-
      At most two plain model calls by a bound in the source, or a deadline under 10 seconds on the whole run. A
      timeout on each call is no such deadline.
  retry:
    result: skip
    summary: repeats one step until it succeeds
    detail: The loop retries one step or falls back across providers, so it holds no finished work.
  stream:
    result: skip
    summary: reads the chunks of one call
    detail: The loop consumes the chunks or events of one call. That call may be a run of its own.
  poll:
    result: skip
    summary: waits on work that runs elsewhere
    detail: The loop sleeps and asks again. No pass builds on the one before.
  interactive:
    result: skip
    summary: each pass waits for a person
    detail: The loop is a conversation. A tool loop inside it is a run of its own.
  worker:
    result: skip
    summary: each pass serves an independent job
    detail: The loop takes jobs or requests from a queue or socket, which are not steps of one task.
  test-file:
    result: skip
    summary: in a test file
    detail: Tests, stories and fixtures are not judged, unless --include-tests is given.

test-files:
  ["test_*.py", "*_test.py", "conftest.py", "*.test.*", "*.spec.*", "*.stories.*", "*.int.*", "*.e2e.*", "test-*", "e2e-*"]
test-folders: [test, tests, __tests__, e2e, fixtures, __fixtures__, __mocks__]

# Names are the last resort: a callee is judged by these only where its behaviour cannot be seen, or has no signature.
# Each entry is a regular expression for a whole name in snake case, unless its comment says that it is searched for.
vocabulary:
  # Steps
  tool-dispatch:
    - '(safe_|try_|do_)?a?(execute|exec|run|call|invoke|dispatch|handle|process)_(\w+_)?(tool|tool_call|tool_use|function_call)s?(_async|_safely|_with_\w+)?'
    - '(execute|run)_agent_step|execute_step(_async)?|tool_call'
  tool-batches: ['\w+_(tools|calls|uses)(_\w+)?']
  tool-bodies: ['\w*tool\w*', '(write|edit|create)_file']
  tool-requests: ['\w*tool_?(call|use)s?\w*', 'function_calls?', 'stop_reason']
  tool-lists: ['(\w+_)?tools']
  tool-routers: [tools_condition]
  agents: ['(?!\w*(user|https?|proxy|ssh|socks|mock|keep_?alive|pool|retry|forever|super|global|tls)_?agent)(\w+_)?(sub)?agent\d?']
  housekeeping:
    - (a?get|set|is|has|add|remove|on|off|to|with|from|as|list|register|unregister|load|save|update|clear|reset|format|print|log|find|validate|create|delete|emit|can|should|check|count)(_\w+)?
    - (a?close|destroy|dispose|stop|abort|cancel|kill|shutdown|cleanup|clean_up|init|initiali[sz]e|setup|configure|connect|disconnect|once|pause|copy|clone|dict|json|model_dump|describe|status|subscribe|unsubscribe|restore|interrupt|persist|flush|wait|end|bind|use|tool|post|put|patch|head|fetch)(_\w+)?
  models: ['(\w+_)?(llm|chat_model|language_model)(_\w+)?', '(\w+_)?(chain|crew|graph|runnable|agent_executor)']
  generates: ['a?(invoke|kickoff|predict|chat|complete|completion|generate|stream|ask)(_(async|text|response|content|chat|events|json))?']
  model-calls: ['a?(call|query|ask|invoke)_(llm|gpt|claude|openai|gemini)', 'llm_call', '(run|execute|invoke)_agent', 'generate_content(_async|_stream)?', '(a?create|stream)_chat_completion']
  # Searched for in a call as it is written, in a URL, in a file's text and in its words.
  model-paths: ['\bchat\.completions\.(create|parse|stream)$', '(?i:client|api|openai)\.(beta\.)?responses\.(create|parse)$', '(?i:anthropic|claude)\w*\.(beta\.)?messages\.(create|stream)$', '\bAI\.run$']
  # Only where the call is also given a `model`.
  likely-model-paths: ['\.(responses|messages)\.(create|parse|stream)$']
  model-endpoints:
    - /chat/completions|/v1/(messages|responses|completions)(?![/\w])|[gG]enerateContent|anthropic\.com/\S*messages$
    - ^(?!/)\S*(11434|\*)/?api/(chat|generate)$
  other-endpoints: ['embed|/images/|/audio/|/moderations|count_?[tT]okens|/models/?$|/api/(tags|pull|show)']
  model-request:
    - 'chat/completions'
    - '/v1/messages'
    - '/v1/responses'
    - '/v1/completions'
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
    - strip|lstrip|rstrip|lower|upper|startswith|endswith|splitlines|isdigit|trim(_start|_end)?|to_(lower|upper)_case
    - starts_with|ends_with|to_fixed|pad_(start|end)|char_at|substring|index_of|debug|isoformat|encode|decode
  collection-methods:
    - 'append|push|extend|keys|values|items|entries|includes|join|split|len|isinstance|str|print|warn|warning|error|info|get|add|update|pop|copy|set|has|format|replace|remove|log|match|test|slice|stringify'
  common-methods:
    - get|set|add|has|append|push|pop|extend|update|keys|values|items|entries|copy|clear|remove|delete|insert|join|split
    - format|replace|map|filter|find|for_each|reduce|some|every|sort|slice|includes|match|test|search|read|write|close
    - json|text|then|catch|log|info|warn|error|on|emit|to_string|next|parse|count|index|start|call|apply|result|put
  registers:
    - on|once|off|use|route|get|post|put|patch|delete|command|action|tool|register\w*|subscribe|set_interval|push|append|add|set|bind|partial|memo
    - (add|remove|set|on)_\w+|use_(?!effect)\w+|define_\w+|create_(?!task|ui_message_stream|data_stream|agent_ui)\w+|debounce|throttle|isinstance|callable|getattr|hasattr
  bodies: [execute, start, pull]
  callbacks: [action, fn, operation]
  fan-outs: ['(p_)?map(_(limit|series|async|concurrent))?', 'imap(_unordered)?', 'starmap', '(progress_)?apply', 'from']
  callable-objects: ['\w*(agent|swarm|graph|react|program|module|executor|orchestrator)\w*']
  payloads: ['messages|prompt|inputs?|instructions|system|description|parameters|(\w+_)?schema|metadata|context|env']
  option-bags: ['(\w+_)?(options|opts|config|kwargs)']
  counts: ['\w*(count|limit)\w*']

  # Guards
  retries: ['(\w+_)?(attempts?|retry|retries|retrying|retried|tries|try|trying|backoff|fallback)(_\w+)?']
  fallbacks: ['(\w+_)?(provider|model|backend|endpoint|client|key|llm)s?(_\w+)?']
  conversations: ['send(_\w+)?', 'chat', '(\w+_)?(step|turn)']
  waits: ['(raw_|a)?input', 'question', 'prompt_async', '(get|read|wait_for|ask|prompt)_(for_)?(user|human)(_\w+)?', 'ask_question', 'read_line']
  asks: ['\w*(input|prompt|ask|question|read_line|menu|select|choose)\w*']
  terminals: ['stdin']
  readers: ['(\w+_)?reader']
  takes-job:
    - \w*(queue|inbox|channel|mailbox|bus)_(get|get_nowait|take|next|receive|dequeue|read)
    - (recv|receive|consume|dequeue|b[lr]pop|xread(group)?|accept|get_updates|listen)(_\w+)?
    - (claim|lease|reserve|poll|next|get_next|fetch_next|pop)_(\w+_)?(job|request|event|update|notification)s?
  channels: ['(\w+_)?(websocket|ws|socket|consumer|subscription|sub|queue|inbox|channel|connection|events|messages|requests|updates|listen)', 'iter_(text|json)']
  due-jobs: ['due_\w+', '(get|fetch|list|find)_due(_\w+)?', 'unread_\w+']
  sleeps: ['(\w+_)?sleep(_\w+)?', delay, wait, set_timeout]
  polls: ['(\w+_)?(retrieve|poll|status|ready)(_\w+)?']
  streams: ['\w*(stream|events|chat|query|run|process|receive|generate|send|complet)\w*']
  completions: [as_completed, wait]
  deadlines: [max_duration]
  selects: ['range|slice|splice|islice|filter|difference|skip|find_index|some|every|has|includes']
  model-methods: ['create|parse|a?run(_sync|_async)?']
  scalars: ['str|int|float|bool|bytes|string|number|boolean|void']
  plain-types: ['path|base_model|datetime|enum|exception|error|uuid|event|lock']
  same-receiver:
    - 'values|items|entries|copy|slice|filter|concat|flat|reverse|sort|bind|then|catch|finally|a?enter|get_state|model_copy|clone'
  element-of-receiver: ['get|pop|popleft|shift|find|at|setdefault']
  same-arguments:
    - 'list|tuple|sorted|reversed|iter|next|enumerate|zip|dict|cast|copy|deepcopy|tqdm|values|entries|assign|freeze'
    - 'resolve|all|from|structured_clone|promisify|enter_(async_)?context'
  runs-task: ['run|aio_run|submit|fn|a?invoke|remote|map|starmap']
  starters: ['promise|thread|process|\w*stream']
  broadcasts:
    - 'listener|subscriber|observer|emit(_\w+)?|publish(_\w+)?|broadcast(_\w+)?|dispatch_event|notify(_\w+)?'
  handle-methods: ['write|read|put|insert|find']
  resume-files: ['(\w+_)?(resume|backup|restore|continue)(_(from|file|path))*']
  dispatches: ['send']
  jumps: ['goto|ends|destinations']
  service-writes: ['create|save|insert|upsert|store|put|post|mark']
  service-reads: ['list|get|find|fetch|load|has|is']
  filler: ['by|for|of|to|all|one|many|ids?|async|sync|or|with|review|data|element|value']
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
  file-writes: ['save|export|savefig|(save|write|export)_(to_)?(file|pdf|as)|to_(file|csv|excel|parquet)']
  file-reads: ['(load|read|parse|from)_(from_)?file']
  runs-agent: ['a?run(_sync|_async)?|a?invoke|a?chat']
  agent-classes: ['(?!\w*(user|https?|proxy)_?agent)(\w+_)?(agent|coder)']
  shared-state: ['(session_)?state|locals|global|global_this|globals']
  writing-requests: ['post|put|patch']
  exit-hooks: ['on|once|register|signal|add_event_listener']
  exits: ['atexit|sig(int|term)|(before_?)?(exit|unload)']
  line-readers: ['create_interface|iter|enumerate']
  never-steps:
    - '(get|set|is|has|add|to|from|with)_\w+|\w+(error|exception)|debug|strip|lower|startswith|endswith|int|list|dict|type|super|field'

  # Frameworks
  setters: ['(with|set)_\w+']
  requests: ['req|request']
  type-tests: [isinstance, type, hasattr]

  # Stores
  saves:
    - a?(save|write|store|persist|put|set|update|record|create|commit|append|add)_(\w+_)?(checkpoint|snapshot)(s|er|_store)?(_\w+)?
    - a?(save|write|store|persist)_(\w+_)?(state|session|progress|transcript)(_\w+)?
    - checkpoint
  loads:
    - a?(load|read|restore|get|fetch|find|resume|recover)_(\w+_)?(checkpoint|snapshot)(s|er|_store)?(_\w+)?
    - a?(load|read|restore|resume|recover)_(\w+_)?(state|session|progress|transcript)(_\w+)?
  checkpoint-objects: ['(\w+_)?(checkpoint|snapshot)s?(_(store|map|cache))?']
  store-objects: ['(\w+_)?(store|storage|repo|repository|db|database|kv|cache|checkpointer|persistence|saver|journal|backend|artifacts|checkpoints|bucket|ledger)']
  store-writes: ['a?(save|put|set|write|persist|store|insert|upsert|append|record|mark|commit|update)(_\w+)?']
  hooks: ['(on|after)_(\w+_)?(step|turn|pass|item|iteration|round|checkpoint|batch|chunk|result)(_(done|end|finish|finished|complete|completed))?', '(save|persist|checkpoint|store)(_\w+)?', 'step_(hook|callback)']
  displays: ['\w*(tool|token|progress|stream)\w*', on_chunk]
  keeps: ['(add|append|push|record|remember)(_\w+)?']
  bookkeeping: ['\w*(tokens?|cost|usage|count|errors?|failures?|failed|elapsed|duration|stats|warnings?|logs?)(_\w+)?']
  logs: ['(\w+_)?(log|logs|logger|logging|trace|metrics?|telemetry|audit)(_\w+)?', 'print|debug|info|warn|warning|error|echo|pprint']
  # Searched for in a path or a table's name.
  log-places: ['(^|[^a-z])(logs?|trace|traces|metrics?|debug|telemetry|usage|stdout|stderr|audit)([^a-z]|$)']
  sql-methods: ['(\w+_)?(execute|executemany|exec|query|prepare|run|all|get|fetch|fetchrow|fetchval|fetchone|fetchall|sql|raw|text|unsafe|read_sql)(_\w+)?']
  selects-table: ['from|from_|table|collection|get_collection|model|get_repository|\w+_table|select_from|insert_into|update_table|query|knex|default']
  handles: ['self|this|db|database|session|conn|connection|client|tx|trx|objects|supabase|prisma|cursor|schema|models?']
  row-plumbing: ['id|\w+_id|where|data|eq|filter|filter_by|select|update|from|set|table|execute|db|session|self|objects|all|query|prisma|']
  same-path: ['str|string|fspath|open|expanduser|abspath|realpath|normpath|normalize|absolute|as_posix|to_string|strip|trim|lower|create_write_stream|writer|dict_writer|file|dedent|text|sql']
  path-builders: ['join|joinpath|resolve|(pure_|posix_)?path|url|with_suffix|with_name|with_stem|format|replace|concat|ref|doc|blob|bucket|from']
  path-editors: [with_suffix, format, replace, concat]
  base-classes: ['base\w*|\w*abc|session|protocol']
  in-memory: ['\w*memory\w*']

  # Warnings. These are searched for, or matched against text as it is written.
  temporary-paths: ['(sqlite\S*?:|file:)?/(var/|private/)?tmp(/|$)']
  temporary-variables: ['TMPDIR|TEMP|TMP']
  date-formats: ['(?:[^%]*%[YymdbBjFUWV])+[^%]*', 'T', 'YYYY\W?MM(\W?DD)?', 'yyyy\W?MM(\W?dd)?']
  ranges: ['(?<!<)>|<(?!>)|(^|__|\$)[gl]te?$']
  after: ['(?<![<-])>(?![=>])|(^|__|\$)gt$']
  in-progress: ['(?i:running|started|starting|processing|in.?progress|in.?flight|claim|(?<![a-z])lock|pending|queued|attempt|(?<![a-z])lease|heartbeat)']
  set-finished: ['(?i:(^|=\s*[''"])(done|completed?|finished|succeeded|success|processed)($|[''"]))', '(?i:\bset\s+(is_)?(done|completed?|finished|processed)\s*=\s*(true|1)\b)']
  idempotency: ['(?i:idempoten|dedup)']
  send-endpoints: ['hooks\.slack\.com|/chat\.postMessage|discord(app)?\.com/api/webhooks|/mail/send|api\.resend\.com/emails|/v1/(charges|payment_intents|refunds|transfers)$|/sendMessage$']
  cancelling: ['(?i:cancel|abort|stop)']
  # Warnings: whole names.
  active: ['running|queued|pending|started|processing|in_progress|active|interrupted']
  finished: ['done|completed?|finished|succeeded|success']
  cancelled: ['cancell?(ed|ing)|aborted|aborting|stopping|stopped']
  cancel-flags: ['(cancel|cancell?ation|stop|abort)_requested(_at)?', 'is_cancell?ed', 'cancell?ed_at']
  negations: ['not(_?in)?|neq?|nin|exclude|is_?not|where_not(_in)?|not_in_array|not_equals?']
  receipts: ['(\w+_)?(sent|notified|charged|billed|paid|refunded|receipts?|delivered|emailed|posted)(_\w+)?', '(charge|payment|refund|message)_id']
  sends: ['send_(e?mail|sms|invoice|payment)', 'charge_(card|customer)', 'issue_refund']
  hands-out: ['p?print|log|info|debug|echo|secho|write|json|jsonify|send\w*|emit|publish|redirect|set_\w+|\w*response|push|warn|warning|error']
  defaulting: ['get|getenv|getattr|setdefault']
  parent-folders: [dir]
  dates: ['date|to_(locale_)?date_string']
  timestamps: ['to_iso_string|to_json']
  expiries: ['ex|px|ttl|expires?(_\w+)?|expiration(_ttl)?|p?setex']
  transactions: ['transaction|atomic|begin|tx|trx']
  adds-entry: ['[sz]add|hset|[lr]push|a?(create|insert|add)(_\w+)?|put_item']
  sizes: ['len|length|size']
  containers: ['list|dict|set|map|array|defaultdict|counter|deque|ordered_dict|int|float']
  content-reads: ['(?!\w*(exist|stat|access|is_|dir|glob|walk))\w+']
  parsers: ['loads?|parse\w*|safe_load|read_(json|csv|parquet|pickle|excel)(_sync)?|\w*validate_json|from_json']
