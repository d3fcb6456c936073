"""Outline a TypeScript or JavaScript file with tree-sitter."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Literal

import tree_sitter_typescript
from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

from ax_audit.fix.outline import (
    COMPUTED,
    Function,
    How,
    Import,
    Jump,
    Loop,
    Outline,
    Scope,
    Span,
    Statement,
    Use,
    Variable,
)
from ax_audit.fix.script_syntax import (
    aliases,
    collection_of,
    end_of,
    is_counter,
    module_of,
    parts,
    pattern_parts,
    text_of,
    unwrap,
)

_Kind = Literal["parameter", "variable", "import", "definition"]
_FUNCTIONS = {"function_declaration", "generator_function_declaration", "function_expression", "generator_function"}
_FUNCTIONS |= {"arrow_function", "method_definition"}
_TYPES = {"type_annotation", "type_arguments", "type_parameters", "type_alias_declaration", "interface_declaration"}
_NAMES = {"identifier", "this", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
_LOOPS = {"for_in_statement", "for_statement", "while_statement", "do_statement"}
_BLOCKS = {"program", "statement_block", "switch_case", "switch_default"}
_JUMPS: dict[str, Literal["break", "continue", "return", "raise"]] = {
    "break_statement": "break",
    "continue_statement": "continue",
    "return_statement": "return",
    "throw_statement": "raise",
}


def parse(text: str, suffix: str) -> Syntax:
    is_plain = suffix in (".ts", ".mts", ".cts")
    grammar = tree_sitter_typescript.language_typescript() if is_plain else tree_sitter_typescript.language_tsx()
    return Parser(Language(grammar)).parse(text.encode()).root_node


def read(text: str, suffix: str) -> Outline:
    root, reader = parse(text, suffix), _Reader(text)
    outline = reader.outline
    reader.all(root.named_children)
    code = [each for each in parts(root) if each.type != "hash_bang_line" and text_of(each)[:1] not in "\"'"]
    outline.code_start = reader.span(code[0]).start if code else len(text)
    leading = True
    for statement in code:
        if module := module_of(statement):
            outline.imports.append(
                Import(module, reader.span(statement), leading and statement.type != "export_statement")
            )
        elif outline.imports or any(reader.span(statement).holds(loop.statement.span) for loop in outline.loops):
            leading = False
    return outline


class _Reader:
    def __init__(self, text: str) -> None:
        widths = [] if text.isascii() else accumulate((len(character.encode()) for character in text), initial=0)
        self.characters = {byte: index for index, byte in enumerate(widths)}
        whole = Span(0, len(text))
        self.outline = Outline(text, False, Function("", whole))
        self.scope = Scope(whole, None, self.outline.module)
        self.methods: dict[str, Function] = {}
        self.prefix = ""

    def span(self, node: Syntax) -> Span:
        start, end = node.start_byte, end_of(node)
        return Span(self.characters.get(start, start), self.characters.get(end, end))

    def statement(self, node: Syntax) -> Statement:
        while node.parent and node.parent.type == "labeled_statement":
            node = node.parent
        before = node.prev_sibling
        while before and before.type == "comment":
            before = before.prev_sibling
        is_bare = node.parent is not None and node.parent.type not in _BLOCKS
        return Statement(self.span(node), self.span(before).end if before and is_bare else None)

    @contextmanager
    def block(self, node: Syntax, function: Function | None = None) -> Iterator[None]:
        outer = self.scope
        self.scope = Scope(self.span(node), outer, function or outer.function)
        yield
        self.scope = outer

    def all(self, nodes: Iterable[Syntax | None]) -> None:
        for node in filter(None, nodes):
            self.one(node)

    def one(self, node: Syntax) -> None:
        field, kind = node.child_by_field_name, node.type
        if kind in _TYPES:
            return
        match kind:
            case _ if kind in _NAMES or kind in ("member_expression", "subscript_expression"):
                self.use("read", node)
            case _ if kind in _FUNCTIONS:
                self.function(node)
            case _ if kind in _LOOPS:
                with self.block(node):
                    self.loop(node)
            case "call_expression" | "new_expression" if callee := field("function") or field("constructor"):
                self.all([field("arguments")])
                self.use("call", callee, call=node)
            case "variable_declarator" if name := field("name"):
                is_var = node.parent is not None and node.parent.type == "variable_declaration"
                value, is_import = field("value"), bool(node.parent and module_of(node.parent))
                function = self.function(value) if value and value.type in _FUNCTIONS else None
                self.all([None if function else value])
                self.bind(name, value, "import" if is_import else "variable", is_var)
                if function and (variable := self.scope.find(text_of(name))):
                    variable.kind, variable.function = "definition", function
            case "assignment_expression" if left := field("left"):
                self.all([field("right")])
                self.bind(left, field("right"))
            case "augmented_assignment_expression" | "update_expression" | "unary_expression" if (
                kind != "unary_expression" or text_of(field("operator")) == "delete"
            ) and (target := field("left") or field("argument")):
                if text_of(field("operator")) in ("??=", "||="):
                    self.outline.tests.append(self.span(target))
                    self.all([target, field("right")])
                    self.bind(target, None)
                else:
                    self.all([field("right")])
                    self.use("update" if unwrap(target).type == "identifier" else "change", target, field("right"))
            case "import_specifier" | "namespace_import" | "import_clause":
                if names := [each for each in node.named_children if each.type == "identifier"]:
                    self.declare(names[-1], "import")
                self.all(each for each in node.named_children if each not in names)
            case "catch_clause" | "statement_block" | "switch_body":
                self.outline.handlers += [self.span(node)] if kind == "catch_clause" else []
                with self.block(node):
                    if error := field("parameter"):
                        self.bind(error, None, "variable")
                    self.all(each for each in node.named_children if each != error)
            case "class_declaration" | "abstract_class_declaration" | "class" | "object" | "enum_declaration":
                if name := field("name"):
                    self.declare(name, "definition")
                saved = self.methods, self.prefix
                self.methods, self.prefix = {}, f"{self.prefix}{text_of(name)}." if name else self.prefix
                self.all(each for each in node.named_children if each != name)
                self.methods, self.prefix = saved
            case _:
                self.note(node)
                self.all(node.named_children)

    def note(self, node: Syntax) -> None:
        field = node.child_by_field_name
        match node.type:
            case "await_expression":
                self.outline.awaits.append(self.span(node))
            case "yield_expression":
                self.outline.yields.append((self.span(node), self.scope.function))
            case "if_statement" | "ternary_expression" if test := field("condition"):
                self.outline.tests.append(self.span(test))
            case "binary_expression" if text_of(field("operator")) in ("&&", "||", "??") and (left := field("left")):
                self.outline.tests.append(self.span(left))
            case "try_statement" if field("finalizer"):
                self.outline.fences.append(self.span(node))
            case kind if kind in _JUMPS:
                self.jump(node)

    def path(self, node: Syntax) -> tuple[tuple[str, ...], list[Syntax | None]]:
        """The parts of `a.b[c]`, and the expressions within it."""
        node = unwrap(node)
        if node.type in _NAMES:
            return (text_of(node),), []
        if node.type in ("member_expression", "subscript_expression") and (of := node.child_by_field_name("object")):
            (path, inner), index = self.path(of), node.child_by_field_name("index")
            if node.child_by_field_name("optional_chain"):
                self.outline.tests.append(self.span(of))
            if index is None:
                return (*path, text_of(node.child_by_field_name("property"))), inner
            return (*path, f"[{text_of(index)}]" if index.type == "string" else COMPUTED), [*inner, index]
        return ("",), [node]

    def use(self, how: How, node: Syntax, value: Syntax | None = None, call: Syntax | None = None) -> None:
        # The grammar puts the `await` of `await f<T>(x)` inside the callee.
        awaited = call is not None and node.type == "await_expression"
        if awaited:
            self.outline.awaits.append(self.span(node))
            node = parts(node)[0]
        path, inner = self.path(node)
        self.all(inner)
        use = Use(how, path, self.span(call or node), self.scope)
        if value:
            use.value, use.aliases = self.span(value), tuple(aliases(value))
        if call:
            given = call.child_by_field_name("arguments")
            use.arguments = tuple(map(self.span, parts(given))) if given else ()
            use.awaited = awaited or (call.parent is not None and call.parent.type == "await_expression")
            if receiver := node.child_by_field_name("object"):
                use.receiver = self.span(receiver)
        self.outline.uses.append(use)

    def declare(self, name: Syntax, kind: _Kind, is_var: bool = False) -> Variable:
        scope = self.scope
        while is_var and scope.parent and scope.parent.function is scope.function:
            scope = scope.parent
        variable = Variable(text_of(name), kind, scope, self.span(name).start)
        variable.annotation = text_of(name.parent and name.parent.child_by_field_name("type")).lstrip(": ")
        return scope.names.setdefault(variable.name, variable)

    def bind(self, target: Syntax, value: Syntax | None, kind: _Kind | None = None, is_var: bool = False) -> None:
        targets, inner = pattern_parts(target)
        self.all(inner)
        for each in targets:
            if kind and each.type in _NAMES:
                self.declare(each, kind, is_var)
            if value or not is_var:
                self.use("bind" if each.type in _NAMES else "assign", each, value)

    def jump(self, node: Syntax) -> None:
        jump = Jump(_JUMPS[node.type], self.statement(node), self.scope.function)
        label, target = text_of(node.child_by_field_name("label")), node.parent
        kinds = {"labeled_statement"} if label else _LOOPS | ({"switch_statement"} if jump.kind == "break" else set())
        if jump.kind in ("break", "continue"):
            while target and not (target.type in kinds and text_of(target.child_by_field_name("label")) == label):
                target = target.parent
            if target is None or target.type == "switch_statement":
                return
            jump.target = self.statement(target).span
        self.outline.jumps.append(jump)

    def loop(self, node: Syntax) -> None:
        field = node.child_by_field_name
        body = field("body") or node
        is_block, statement = body.type == "statement_block", self.statement(body)
        opens = statement.span.start + 1 if is_block else statement.follows or statement.span.start
        inner = (parts(body) if is_block else []) or [body]
        statements, span = Span(self.span(inner[0]).start, self.span(inner[-1]).end), self.span(node)
        loop = Loop(self.statement(node), self.scope, span.start, Span(span.start, opens), opens, statements)
        loop.closes = statement.span.end - 1 if is_block else None
        if (left := field("left")) and (right := field("right")):
            self.one(right)
            known, keyword = len(self.outline.uses), text_of(field("kind"))
            self.bind(left, right, "variable" if keyword else None, keyword == "var")
            loop.targets = [each for each in self.outline.uses[known:] if each.how != "read"]
            if collection := collection_of(right):
                loop.collection, loop.is_plain = self.span(collection), not self.path(collection)[1]
        else:
            known = len(self.outline.uses)
            self.all([field("initializer"), field("condition"), field("increment")])
            loop.counts = is_counter(node)
            loop.targets = [each for each in self.outline.uses[known:] if each.how == "bind"][:1]
            if not loop.counts:
                loop.targets, loop.obstacle = [], "the loop neither walks a collection nor counts up to a bound"
        if node.has_error:
            loop.obstacle = "the loop holds syntax that the parser does not know"
        self.outline.loops.append(loop)
        self.one(body)

    def function(self, node: Syntax) -> Function:
        field, parent = node.child_by_field_name, node.parent or node
        name = field("name") or parent.child_by_field_name("name") or parent.child_by_field_name("key")
        function = Function(self.prefix + (text_of(name) or "<anonymous>"), self.span(node), self.scope.function)
        function.is_async = any(each.type == "async" for each in node.children)
        if name and node.type.endswith("declaration"):
            self.declare(name, "definition").function = function
        is_member = node.type == "method_definition" or parent.type == "public_field_definition"
        if is_member:
            function.siblings = self.methods
            self.methods.setdefault(text_of(name), function)
        saved, self.prefix = self.prefix, f"{function.name}."
        with self.block(node, function):
            if is_member or node.type != "arrow_function":
                function.receiver = "this"
                self.scope.names["this"] = Variable("this", "parameter", self.scope, function.span.start)
            listed = field("parameters")
            for each in parts(listed) if listed else filter(None, [field("parameter")]):
                self.bind(each.child_by_field_name("pattern") or each, None, "parameter")
            self.all([field("body")])
        self.prefix = saved
        return function
