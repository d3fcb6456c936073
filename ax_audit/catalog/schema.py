"""The shape of the files in `rules/`. docs/adding-a-library.md explains it with examples.

A *pattern* is matched against the end of a call's path: the imported module, then every name on the way to the call,
with calls and `new` left out. `OpenAI().chat.completions.create(...)` has the path
`openai.OpenAI.chat.completions.create`, and so has the same call on a parameter annotated `OpenAI` or on a subclass.
In a pattern, `*` stands for part of a name, `**` for any number of names, and `{a,b}` for alternatives. A leading `^`
ties it to the start of the path, past the library's module. Calling an object adds the name `__call__`. A default
import adds no name, and calling the module itself adds `default`. A callback that is given to a library gets the path
of that call for its parameters, so Inngest's `step` is `createFunction.step`.

An *option* is a keyword argument or a key of an object argument. A run's options are those of its call, of the calls
that built its object or start it, of the library objects given to them (an agent given to a runner), and of later
assignments to their fields. They are followed through variables, factories, spreads and files.
"""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

Patterns = tuple[str, ...]
Scalar = str | int | bool | None
# A position, an option's name, `receiver` (what the method is called on), or `path` (the name before the method's own,
# as in `prisma.job.update`).
Argument = int | str
# The leading numbers of a release: "7", "1.15.31".
Release = Annotated[str, Meta(pattern=r"^\d{1,9}(\.\d{1,9})*$")]


class _Entry(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", kw_only=True, omit_defaults=True):
    pass


class Condition(_Entry, frozen=True):
    """Holds when all of its parts do. A list of conditions holds when any of them does.

    option     is given, and is not empty, false or null; or else as the keys from `equals` to `returns` say
    own        the option is written in the run's own call, not in that of something that it is given
    equals     the option may have this value; `empty` means that it is surely an empty list
    at-least   the option is a number, a list, or a call on a number (`stepCountIs(5)`), that is not known to be less
    at-most    it is a number, or a call on one, that is surely no greater
    only       it is a list that is read whole, and each item is, or comes from, one of these
    holds      the option may hold an object from one of these calls
    callable   the option holds a function, or a list with one
    returns    the option holds a function, at any depth, that returns something with this word in it
    without    none of these options is given, nor can a spread hide one; with `never`, none of those calls is made
    before     the project's release of the library is surely earlier than this one
    call       such a call is made on the run's object, or built it; with `anywhere`, at any place in the program
    input      with `call`: its first argument may be `none`, or an object from a call that matches this pattern
    """

    option: str = ""
    equals: Scalar | UnsetType = UNSET
    at_least: int = 0
    at_most: int = 0
    only: Patterns = ()
    holds: Patterns = ()
    callable: bool = False
    returns: str = ""
    own: bool = False
    without: tuple[str, ...] = ()
    never: Patterns = ()
    before: Release = ""
    call: Patterns = ()
    anywhere: bool = False
    input: str = ""


Conditions = tuple[Condition, ...]


class Step(_Entry, frozen=True):
    """A call that generates with a model, or runs a `tool`.

    It counts only if its first argument comes from a `given` call, and has no `unless` word (`embed`) in its arguments.
    With `task`, the object that is called must have been made with one of those texts.
    """

    call: Patterns
    given: Patterns = ()
    unless: str = ""
    task: tuple[str, ...] = ()
    tool: bool = False


class Access(_Entry, frozen=True):
    """A call that reads or writes a store.

    does       `open` reads unless its `mode` says otherwise; `move` writes its key by renaming; `request` is HTTP, and
               reads or writes by its `method`; `sql` takes the verb and the table from the statement in `key`
    key        the arguments that say where; those that are present are joined
    replaces   it truncates the file and then writes it
    anywhere   the name is distinctive enough to count on a receiver of unknown type (`write_text`)
    selects    it is a read that returns only the unfinished items
    """

    call: Patterns
    does: Literal["read", "write", "open", "move", "request", "sql"]
    kind: Literal["file", "table", "key", "object", "backend", "browser"]
    key: tuple[Argument, ...] = (0,)
    replaces: bool = False
    selects: bool = False
    anywhere: bool = False


class Store(_Entry, frozen=True):
    """Where a framework keeps a run's progress.

    options       where the store is given
    default       what the run has when none is: `durable` if the framework writes to disk unasked
    volatile      stores that live in memory. Any other store from a library is durable, unless given `:memory:`
    needs-path    stores that are in memory unless given a second argument or the option `path-option`
    writes        when it is written, unless `each-step-if`, `at-end-if` or `off-if` (never) holds
    resume        what continues a run; none if the framework reloads by itself under a stable id
    resume-if     the only set-ups that need `resume`, where the others reload by themselves
    pauses-if     the run stops for a later call to resume it, which may be in any file
    id            the options that name the run
    id-field      a message's field with the run's id: too late in a `last-message`, unless `id-known-if` holds
    """

    options: tuple[str, ...] = ()
    default: Literal["none", "volatile", "durable"] = "none"
    volatile: Patterns = ()
    needs_path: Patterns = ()
    path_option: str = ""
    writes: Literal["each-step", "at-end"] = "each-step"
    each_step_if: Conditions = ()
    at_end_if: Conditions = ()
    off_if: Conditions = ()
    resume: Conditions = ()
    resume_if: Conditions = ()
    pauses_if: Conditions = ()
    id: tuple[str, ...] = ()
    id_field: str = ""
    last_message: tuple[str, ...] = ()
    id_known_if: Conditions = ()


class State(_Entry, frozen=True):
    """`decorators` of a class or its nodes that save its `field` after each node, but not the position.

    It comes back under an `id`: an option, or a key of the option `inputs`. Only a test of it then skips a step.
    """

    decorators: Patterns = ()
    field: str = ""
    id: tuple[str, ...] = ()
    inputs: str = ""


class Host(_Entry, frozen=True):
    """What can run the object on its owner's behalf.

    manifest   a JSON file whose `graphs` list `path:name`; the server supplies the store and resumes
    calls      calls that are given the object, and whose options count as the run's own; they resume it, if `resumes`
    lookups    calls that hand the object back, by the key under which it was given to one of `calls`
    names      module-level names that a launcher loads, choosing the store itself. The entry is then only for an object
               of such a name that the project does not run itself
    bases      classes whose methods run durably by themselves
    """

    manifest: str = ""
    calls: Patterns = ()
    resumes: bool = False
    lookups: Patterns = ()
    names: tuple[str, ...] = ()
    bases: Patterns = ()


class Runner(_Entry, frozen=True):
    """A framework's own loop.

    call          the call that takes, or should take, the store: a finding sits here
    start         calls that start the object which `call` built; none if `call` starts the run itself. Each start is
                  also a step of whatever calls it
    positions     the options that `call` also takes by position
    when, unless  what makes it several steps; always, if there is no `when` and there are no `nodes`
    nodes         calls on the object or its builder that are given its steps; for a subclass, decorators of its methods
    step-nodes    library objects that are a step when given as a node (`ToolNode`)
    edges         calls that branch or repeat, which `call` may do too; `links` lead from one named node to the next
    limit         options that bound the steps, and `default-limit` where none is given
    deadline      options that bound the whole run, and the seconds in one unit of each
    recorded      the library's engine records each node, and continues the run by itself
    step-hooks    options called after each step, and `end-hooks` after the run: the application's own writes
    listeners     calls on the run's object that are given a step hook
    history       the options or positions through which a saved transcript comes back
    advice        by reason, or `default`. `{name}` stands for the run's variable or call, in backticks
    advice-before the advice that replaces it where the project's release is surely earlier than the key
    """

    call: Patterns
    advice: dict[str, str]
    start: Patterns = ()
    positions: dict[str, int] = {}
    when: Conditions = ()
    unless: Conditions = ()
    nodes: Patterns = ()
    step_nodes: Patterns = ()
    edges: Patterns = ()
    links: Patterns = ()
    limit: tuple[str, ...] = ()
    default_limit: int | None = None
    deadline: dict[str, float] = {}
    store: Store = Store()
    recorded: bool = False
    state: State = State()
    host: Host = Host()
    step_hooks: tuple[str, ...] = ()
    end_hooks: tuple[str, ...] = ()
    listeners: Patterns = ()
    history: tuple[Argument, ...] = ()
    advice_before: dict[Release, dict[str, str]] = {}


class Marks(_Entry, frozen=True):
    """How a function is known to play a part: by any one of these.

    It is given to one of `calls` (for a unit, making the call is the unit), it or its class has one of `decorators`, it
    is a method of a subclass of `bases`, its body or file starts with `directive`, or its file imports `module`.
    A unit is recorded only if one of the options that it `needs` is given, and not as false, to it or its workflow;
    and never where `off-if` holds of its own options.
    """

    calls: Patterns = ()
    decorators: Patterns = ()
    bases: Patterns = ()
    directive: str = ""
    module: str = ""
    needs: tuple[str, ...] = ()
    off_if: Conditions = ()


class Engine(_Entry, frozen=True):
    """A durable engine, which replays a `workflow` and skips each `unit` that it has recorded.

    proxies        calls that return an object whose methods are units, named after the project's functions
    adapters       calls or imports that make plain model calls and framework runs in a workflow recorded ones
    capabilities   calls that do the same for just the agent that is built with them
    store          `options` and `volatile`, where a workflow must be given a store unless a `manifest` lists it
    """

    workflow: Marks
    unit: Marks
    advice: str
    proxies: Patterns = ()
    adapters: Patterns = ()
    capabilities: Patterns = ()
    store: Store = Store()
    manifest: str = ""


class Server(_Entry, frozen=True):
    """A call that `keeps` a run going without its client, and another that `serves` it again.

    `cancels` are options that end the run when given the request's signal. A `disconnect` one dies with its process.
    """

    keeps: Patterns
    serves: Patterns = ()
    cancels: tuple[str, ...] = ()
    survives: Literal["crash", "disconnect"] = "crash"


class Reconnect(_Entry, frozen=True):
    """A client's offer to pick a run up again, which works only if the project has one of the `servers`."""

    call: Patterns
    servers: tuple[Server, ...]
    advice: str
    when: Conditions = ()


class Command(_Entry, frozen=True):
    """An agent's `program`, which takes a step when it is started `with` one of these words.

    Where the program's path is worked out, it is `known-by` an option that no other program has.
    """

    program: str
    words: tuple[str, ...] = field(name="with")
    known_by: tuple[str, ...] = ()


class NewId(_Entry, frozen=True):
    """A call that makes up a new id for what it returns, `unless` it is given one of these options."""

    call: Patterns
    unless: tuple[str, ...] = ()


class Library(_Entry, frozen=True):
    """One file of `rules/libraries`.

    modules     import names, with `*` as a wildcard; submodules are included. `builtins` is the language's globals
    checked     the releases that the facts were read from
    version     of this format, which teams' own files use too
    package     its name in a manifest, where that is not `name`
    since       options that are there only from a release on
    wraps       calls whose result stands for their arguments too (`prompt.pipe(model)`, `from_openai(client)`)
    tools       calls and decorators that declare a function as an agent's tool
    spawns      calls whose arguments spell a command, and `commands` those that are a step, from any language
    fan-outs    calls that run a given function once for each item
    waits       calls that wait for a person
    queues      calls that take the next independent job or request
    sends       calls with an effect that must not happen twice: a mail, a message, a charge
    fresh       calls that give a new value at each start: a random id, the time
    temporary   calls that give a path under the system's temporary folder
    deadlines   calls that bound what they enclose or are given to, and the seconds in one unit of their argument
    """

    name: str
    title: str
    language: Literal["python", "typescript"]
    modules: tuple[str, ...]
    checked: str
    version: Literal[1] = 1
    package: str = ""
    since: dict[str, Release] = {}
    steps: tuple[Step, ...] = ()
    stores: tuple[Access, ...] = ()
    runs: tuple[Runner, ...] = ()
    engine: Engine | None = None
    reconnects: tuple[Reconnect, ...] = ()
    wraps: Patterns = ()
    tools: Patterns = ()
    spawns: Patterns = ()
    commands: tuple[Command, ...] = ()
    fan_outs: Patterns = ()
    waits: Patterns = ()
    queues: Patterns = ()
    sends: Patterns = ()
    fresh: Patterns = ()
    new_ids: tuple[NewId, ...] = ()
    temporary: Patterns = ()
    deadlines: dict[str, float] = {}


class Reason(_Entry, frozen=True):
    """`summary` is a lowercase headline. `detail` and `remedy` are paragraphs for `explain` and SARIF."""

    result: Literal["pass", "fail", "warn", "skip", "unknown"]
    summary: str
    detail: str
    remedy: str = ""


class Rule(_Entry, frozen=True):
    """`vocabulary` holds the regular expressions of `rules/vocabulary`, by topic."""

    id: str
    layer: str
    category: str
    feature: str
    tier: str
    tier_reason: str
    summary: str
    detail: str
    reasons: dict[str, Reason]
    test_files: tuple[str, ...]
    test_folders: tuple[str, ...]
    vocabulary: dict[str, tuple[str, ...]] = {}
