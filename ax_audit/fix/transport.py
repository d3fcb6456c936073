"""The edits that give a client a transport that replays.

client = OpenAI(http_client=replaying(default_client("openai")))
const client = new OpenAI({ fetch: replaying() });
"""

import re

from tree_sitter import Node

from ax_audit.fix.locate import Making
from ax_audit.fix.outline import Unfit
from ax_audit.fix.script_syntax import parts, text_of, unwrap
from ax_audit.fix.source import Edit, Preamble
from ax_audit.fix.tree import Tree, ancestors, walk

_CALLS = ("call", "call_expression", "new_expression")
_SPREADS = ("dictionary_splat", "spread_element")
_UNSEEN = "its client's options are made elsewhere"
_WIDTH = 100
# Each option's name, with the options within it or else what its transport wraps by default.
_Options = dict[str, "str | _Options"]


def give_transport(tree: Tree, making: Making) -> list[Edit]:
    client, node = making.client, tree.at(*making.spot[1:])
    if making.doubt:
        raise Unfit(*making.doubt)
    if not (client.options or client.settings):
        raise Unfit("its client takes no transport", f"`{making.name}` has no option for one")
    if client.conflicts and (found := re.search(client.conflicts, tree.text)):
        raise Unfit("its client has options that a transport would switch off", f"it mentions {found[0]}")
    if making.is_import:
        return _settings(tree, making, node) if client.settings else _instance(tree, making, node)
    options: _Options = {}
    for path, default in client.options.items():
        outer, _, name = path.rpartition(".")
        inner = options.setdefault(outer, {}) if outer else options
        assert isinstance(inner, dict)
        inner[name] = default
    call = next(each for each in ancestors(node) if each.type in _CALLS)
    arguments = call.child_by_field_name("arguments")
    if arguments is None:
        return [tree.insertion(tree.span(call).end, f"({_value(tree, options)})")]
    if tree.is_python:
        given = {_key(each) for each in parts(arguments)}
        restored = [each for each in client.restores if each.call == making.name]
        extra = {e.option: _stored(tree, e.value) for e in restored if given.isdisjoint({e.option, "**", *e.unless})}
        return _fill(tree, arguments, options, extra)
    match parts(arguments):
        case []:
            return [tree.insertion(tree.span(arguments).start + 1, _value(tree, options))]
        case [only] if only.type in ("string", "template_string"):
            return [tree.insertion(tree.span(only).end, f", {_value(tree, options)}")]
        case [only] if only.type != "spread_element":
            return _extend(tree, only, options)
    raise Unfit(_UNSEEN, f"`{making.name}` is given more than an object of options")


def _key(entry: Node) -> str:
    key = entry.child_by_field_name("name") or entry.child_by_field_name("key") or entry
    return "**" if entry.type in _SPREADS else text_of(key).strip("\"'")


def _stored(tree: Tree, call: str) -> str:
    """A call of one of the store's functions, as this file would write it."""
    name, bracket, rest = call.partition("(")
    return tree.name(name) + bracket + rest.replace('"', tree.style.quote) if call else ""


def _value(tree: Tree, wanted: str | _Options) -> str:
    if isinstance(wanted, str):
        return f"{tree.name('replaying')}({_stored(tree, wanted)})"
    entries = ", ".join(_entry(tree, name, _value(tree, inner)) for name, inner in wanted.items())
    return f"{{{entries}}}" if tree.is_python else f"{{ {entries} }}"


def _entry(tree: Tree, name: str, value: str, is_keyword: bool = False) -> str:
    return f"{name}={value}" if is_keyword else f"{tree.style.string(name) if tree.is_python else name}: {value}"


def _extend(tree: Tree, value: Node, options: _Options) -> list[Edit]:
    """Add options to an expression that holds some."""
    value = unwrap(value) if unwrap(value).type == "object" else value
    if value.type in ("object", "dictionary"):
        return _fill(tree, value, options)
    is_constructed = re.search(r"\b[A-Z]\w*$", text_of(value.child_by_field_name("function")))
    if tree.is_python and is_constructed and (arguments := value.child_by_field_name("arguments")):
        return _fill(tree, arguments, options)
    if tree.is_python or value.type == "as_expression":
        raise Unfit(_UNSEEN, f"`{text_of(value)[:40]}` is not written out")
    _check_unset(tree, options)
    start, end = tree.span(value)
    name = f"{text_of(value)}: " if value.type == "shorthand_property_identifier" else ""
    return [tree.insertion(start, f"{name}{_value(tree, options)[:-2]}, ..."), tree.insertion(end, " }")]


def _check_unset(tree: Tree, options: _Options) -> None:
    """Options that are spread in win over the patch's, so they must not be likely to hold a transport."""
    for name in options:
        if re.search(rf"""\b{name}\b["']?\]?\s*(:|=(?!=))""", tree.text):
            raise Unfit(_UNSEEN, f"they may hold a `{name}` of their own")


def _fill(tree: Tree, holder: Node, options: _Options, extra: dict[str, str] | None = None) -> list[Edit]:
    """`holder` is an object, a dict or a list of arguments."""
    entries, edits = {_key(each): each for each in parts(holder)}, []
    for name in [name for name in options if name in entries]:
        wanted, entry = options[name], entries[name]
        value = entry.child_by_field_name("value") or entry
        if entry.type == "method_definition":
            raise Unfit(_UNSEEN, f"its `{name}` is a method")
        edits += _wrap(tree, value, wanted) if isinstance(wanted, str) else _extend(tree, value, wanted)
    lacking = {name: wanted for name, wanted in options.items() if name not in entries}
    if not lacking:
        return edits
    values = {name: _value(tree, wanted) for name, wanted in lacking.items()} | (extra or {})
    spreads = [each for each in parts(holder) if each.type in _SPREADS]
    if spreads:
        _check_unset(tree, lacking)
    if spreads and holder.type == "argument_list":
        if len(spreads) > 1:
            raise Unfit(_UNSEEN, "they are spread in from several places")
        (start, end), own = tree.span(spreads[0]), [_entry(tree, *each) for each in values.items()]
        if _fits(tree, start, own):
            return [*edits, tree.insertion(start, f"**{{{', '.join(own)}, "), tree.insertion(end, "}")]
        indent = tree.indent_at(start)
        lines = "".join(f"\n{indent}{tree.style.indent}{each}," for each in [*own, text_of(spreads[0])])
        return [*edits, Edit(start, end, f"**{{{lines}\n{indent}}}")]
    added = [_entry(tree, *each, is_keyword=holder.type == "argument_list") for each in values.items()]
    return edits + _add(tree, holder, added, before=spreads[0] if spreads else None, may_reflow=not edits)


def _wrap(tree: Tree, value: Node, default: str) -> list[Edit]:
    """The client's own transport stays, behind the one that replays."""
    replaying, text, (start, end) = tree.name("replaying"), text_of(value), tree.span(value)
    if text.startswith(f"{replaying}("):
        return []
    name = f"{text}: " if value.type == "shorthand_property_identifier" else ""
    is_sure = not default or re.match(r"[\w.]*Client\(", text)
    opening, closing = ("(", ")") if value.type in ("conditional_expression", "named_expression") else ("", "")
    ending = ")" if is_sure else f"{closing} or {_stored(tree, default)})"
    return [tree.insertion(start, f"{name}{replaying}({'' if is_sure else opening}"), tree.insertion(end, ending)]


def _add(tree: Tree, holder: Node, added: list[str], before: Node | None, may_reflow: bool) -> list[Edit]:
    (start, end), entries = tree.span(holder), parts(holder)
    if before:
        at = tree.span(before).start
        gap = f"\n{tree.indent_at(at)}" if tree.starts_line(before) else " "
        return [tree.insertion(at, "".join(f"{each},{gap}" for each in added))]
    after = tree.span(entries[-1]).end if entries else start + 1
    if entries and tree.starts_line(entries[-1]) and "\n" in tree.text[after:end]:
        comma, indent = (
            "," * tree.text[after:end].lstrip().startswith(","),
            tree.indent_at(tree.span(entries[-1]).start),
        )
        lines = ",".join(f"\n{indent}{each}" for each in added) + comma
        return [tree.insertion(after, "" if comma else ","), tree.insertion(tree.line_end(after), lines)]
    if not _fits(tree, after, added) and "\n" in tree.text[start:after]:
        return [tree.insertion(after, "".join(f",\n{tree.indent_at(after)}{each}" for each in added))]
    if not _fits(tree, after, added) and may_reflow and not re.search(r"\n|/\*", tree.text[start:end]):
        indent = tree.indent_at(start)
        lines = "".join(f"\n{indent}{tree.style.indent}{each}," for each in [*map(text_of, entries), *added])
        return [Edit(start + 1, end - 1, f"{lines}\n{indent}")]
    padding = "" if entries or tree.is_python else " "
    return [tree.insertion(after, ", " * bool(entries) + padding + ", ".join(added) + padding)]


def _fits(tree: Tree, at: int, added: list[str]) -> bool:
    return tree.line_end(at) - tree.line_start(at) + len(", ".join(added)) <= _WIDTH


def _statement(tree: Tree, node: Node) -> tuple[Node, int, str]:
    """The import that holds `node`, the end of the line below which code may use it, and that code's indentation."""
    statement = next(
        (each for each in ancestors(node) if each.type.startswith("import_") and "statement" in each.type), None
    )
    if statement is None or not tree.starts_line(statement):
        raise Unfit("unusual layout", "the client is not imported by a statement of its own")
    last = following = statement
    while following.next_named_sibling and re.match("import_|comment", following.next_named_sibling.type):
        following = following.next_named_sibling
        last = last if following.type == "comment" else following
    return statement, tree.line_end(tree.span(last).end) + 1, tree.indent_at(tree.span(statement).start)


def _instance(tree: Tree, making: Making, node: Node) -> list[Edit]:
    """`import { openai } from ...` becomes `const openai = createOpenAI({ fetch: replaying() })`."""
    statement, at, _ = _statement(tree, node)
    specifier = next(each for each in walk(statement) if each.type == "import_specifier" and _key(each) == making.name)
    factory = making.client.instances[making.name]
    local, name = tree.unused(factory), text_of(specifier.child_by_field_name("alias")) or making.name
    line = f"\nconst {name} = {local}({_value(tree, {**making.client.options})}){tree.style.semicolon}\n"
    return [
        Edit(*tree.span(specifier), factory if local == factory else f"{factory} as {local}"),
        Preamble(at, at, line),
    ]


def _settings(tree: Tree, making: Making, node: Node) -> list[Edit]:
    statement, at, indent = _statement(tree, node)
    module, replaying = making.client.modules[0], tree.name("replaying")
    if f"= {replaying}({module}." in tree.text:
        return []
    lines = [] if text_of(statement) == f"import {module}" else [f"import {module}"]
    lines += [""] + [
        f"{module}.{name} = {replaying}({module}.{name} or {_stored(tree, default)})"
        for name, default in making.client.settings.items()
    ]
    return [Preamble(at, at, "".join(f"{indent}{line}\n" if line else "\n" for line in lines))]
