"""What a call or a value is taken to do, where the file does not show it and only its name can tell."""

import re

APPENDS = {"append", "extend", "push"}

# `seen.add(x)`, `out.write(s)`
MUTATES = re.compile(
    r"add|set|insert|update|remove|delete|pop|popitem|popleft|appendleft|clear|discard|setdefault|sort|reverse|shift"
    r"|unshift|splice|fill|next|put|put_nowait|get_nowait|enqueue|dequeue|write|writelines|writerows?|readline"
    r"|register|subscribe"
)
# `memory.addMessage(m)` as a statement, but not `clean = llm.remove_tags(text)`.
COMMANDS = re.compile(r"(add|set|append|push|insert|update|remove|delete|register|increment)[A-Z_]\w*|save_context")
# Functions that change their first argument.
MUTATES_ARGUMENT = {"Object.assign", "setattr", "delattr", "next", "heapq.heappush", "heapq.heappop", "random.shuffle"}

# Progress bars and logs hold state, but none that a result depends on.
DISPLAY = re.compile(
    r"(\w*_)?(p?bar|progress\w*|spinner|log|logger|logging|console|stdout|stderr|span|tracer|tqdm|st)"
    r"|\w+(Bar|Progress|Spinner|Logger)|print|pprint",
    re.IGNORECASE,
)

# Calls that are too cheap to be worth a save, and methods of text, whose receiver is plain data.
CHEAP = re.compile(
    r"len|str|int|isinstance|any|all|strip|[lr]strip|lower|upper|startswith|endswith|get|split|join|format|replace"
    r"|exists|is_file|is_dir|isfile|isdir|items|keys|values"
    r"|trim|toLowerCase|toUpperCase|startsWith|endsWith|includes|has|test|slice|isArray|existsSync|entries"
)

FRESH = re.compile(
    r"\b(uuid[147]|uuidv[147]|uuid|randomUUID|nanoid|token_hex|token_urlsafe|randomBytes|getpid|mkdtemp|mkdtempSync"
    r"|TemporaryDirectory|perf_counter|monotonic|hrtime|now|utcnow)\(|\btime\(\)|\bnew Date\(\)"
    r"|\b(random\.\w+|Math\.random)\("
)

# A date is the same for a restart on that day.
TODAY = re.compile(
    r"""\.date\(\)|\.year\b|strftime\(["']([^%"']|%[YymdbBaA])*["']|DateString\(|\(0, ?10\)|split\(.T.\)"""
)

# Objects that gather what each pass gives them, whatever the method.
STATEFUL = re.compile(
    r"""\bopen(Sync)?\([^\n]*["'][wx][bt+]*["']|\b(createWriteStream|StringIO|BytesIO|NamedTemporaryFile"""
    r"|start_chat|startChat|chats\.create|ClaudeSDKClient|(Async)?ExitStack|\w*(Memory|Compaction|Conversations|SQLite)Session"
    r"|Conversation\w*(Chain|Memory)|iter|itertools\.count|cycle)\("
)
EMPTIES = re.compile(
    r"write_text|write_bytes|unlink|rmtree|truncate|open|(writeFile|rm|unlink|truncate|emptyDir)(Sync)?"
)
SCHEDULES = {"create_task", "ensure_future", "submit", "apply_async", "start_soon", "then", "setTimeout"}
COLLECTS = {"gather", "as_completed", "wait", "all", "allSettled", "race"}

# Calls that only compute: built-ins and constructors of plain data, then methods, then whole modules.
PURE = re.compile(
    r"len|str|int|float|bool|list|dict|range|enumerate|zip|sorted|reversed|min|max|sum|abs|round|any|all|isinstance"
    r"|String|Number|Boolean|parseInt|parseFloat|\w*(Error|Exception)"
    r"|.*\.(strip|[lr]strip|lower|upper|title|startswith|endswith|split|splitlines|join|format|items|keys|values"
    r"|trim|toLowerCase|toUpperCase|startsWith|endsWith|includes|slice|map|filter|at|entries|toFixed|isArray)"
    r"|(time|asyncio)\.sleep|json\.(loads|dumps)|JSON\.(parse|stringify)|(re|math|textwrap)\.\w+|Math\.(?!random)\w+"
)
# `text.replace(a, b)` and `record.get(key)`, but not `path.replace(other)` or `session.get(url)`.
PURE_ON_DATA = {"get", "replace", "has", "count", "index"}
# Standard output may be the program's result, unlike a log.
PRINTS = re.compile(r"p?print|console\.(log|info|table|dir|print)|.*\bstdout\..*|(st|tqdm)\.write")
PLAIN_TYPES = {
    *("str", "int", "float", "bool", "None", "list", "dict", "List", "Dict", "Optional", "Union", "Sequence"),
    *("string", "number", "boolean", "null", "undefined", "readonly", "Array", "Record"),
}
