"""TypeScript statements, and the grammars that tie the handlers together."""

from functools import cache
from typing import Literal

import tree_sitter_typescript
from tree_sitter import Language, Node

from ax_audit.syntax import common
from ax_audit.syntax.builder import MAX_HEADER, Builder, Grammar, How, Statement, field
from ax_audit.syntax.facts import Const, Defined, Each, Name, Op
from ax_audit.syntax.typescript import definitions, modules
from ax_audit.syntax.typescript.expressions import EXPRESSIONS
from ax_audit.syntax.typescript.patterns import assign
from ax_audit.syntax.typescript.types import annotation


def declaration(b: Builder, node: Node) -> None:
    # A `var` outlives its block.
    how: How = "assign" if node.type == "variable_declaration" and b.block != b.scope.body else "declare"
    for part in b.parts(node):
        if part.type == "variable_declarator":
            type_, value = annotation(b, field(part, "type")), b.optional(field(part, "value"))
            assign(b, field(part, "name"), value, part.end_byte, b.line(part.start_byte), how, type_)
            b.drop_if_unused(part.start_byte)


def export(b: Builder, node: Node) -> None:
    decorators = tuple([b.expr(part) for part in node.children_by_field_name("decorator")])
    declared = field(node, "declaration")
    if declared is None:
        modules.export_list(b, node)
        return
    known = len(b.scope.binds)
    b.statement(declared)
    value = b.scope.binds[-1].value if len(b.scope.binds) > known else None
    if type(value) is Defined:
        scope = b.scopes[value.scope]
        scope.decorators = decorators + scope.decorators
        if any(child.type == "default" for child in node.children):
            b.define("default", Name(scope.name, node.end_byte), node)


def if_(b: Builder, node: Node) -> None:
    group = -1
    arm: Node | None = node
    while arm is not None and arm.type == "if_statement":
        test = b.expr(field(arm, "condition"))
        group = b.arm("if", field(arm, "consequence") or arm.children[0], test, group)
        otherwise = field(arm, "alternative")
        arm = otherwise and b.first(otherwise)
    if arm is not None:
        b.arm("if", arm, None, group)


def switch(b: Builder, node: Node) -> None:
    subject, group = b.expr(field(node, "value")), -1
    for case in b.parts(field(node, "body")):
        value, body = b.optional(field(case, "value")), case.children_by_field_name("body")
        group = len(b.blocks) if group < 0 else group
        test = None if value is None else Op("==", (subject, value))
        block = b.enter_arm("if", (body[0] if body else case).start_byte, case.end_byte, test, group)
        last = b.parts(body[-1])[-1:] if body and body[-1].type == "statement_block" else body[-1:]
        block.lacks_break = [each.type for each in last] != ["break_statement"]
        b.cases.add(b.block)
        for statement in body:
            b.statement(statement)
        b.block = block.parent


def labelled(b: Builder, node: Node) -> None:
    if body := field(node, "body"):
        b.labels[b.word(field(node, "label"))] = body.start_byte
        b.statement(body)


def _jump(b: Builder, how: Literal["break", "continue"], node: Node) -> None:
    b.exit(how, None, node)
    b.scope.exits[-1].label = b.labels.get(b.word(field(node, "label")), -1)


def break_(b: Builder, node: Node) -> None:
    block, is_labelled = b.block, field(node, "label") is not None
    while block >= 0 and b.blocks[block].kind not in ("for", "while"):
        if block in b.cases and not is_labelled:
            return
        block = b.blocks[block].parent
    if block >= 0:
        _jump(b, "break", node)


def for_each(b: Builder, node: Node) -> None:
    start, body = node.start_byte, field(node, "body")
    over = b.expr(field(node, "right"))
    block = b.enter("for", start, node.end_byte, over)
    block.header = b.header(node, start, body.start_byte if body else node.end_byte)
    block.is_async = any(child.type == "await" for child in node.children)
    assign(b, field(node, "left"), Each(over), start, block.line, "loop")
    b.statement(body)
    b.block = block.parent


def while_(b: Builder, node: Node) -> None:
    """`while` and the three-part `for`."""
    b.statement(field(node, "initializer"))
    start, body, condition = node.start_byte, field(node, "body"), field(node, "condition")
    block = b.enter("while", start, node.end_byte)
    block.header = b.header(node, start, body.start_byte if body else node.end_byte)
    block.test = Const(True) if condition is None or condition.type == "empty_statement" else b.expr(condition)
    block.test_end, block.body_start = condition.end_byte if condition else start, (body or node).start_byte
    b.optional(field(node, "increment"))
    b.statement(body)
    b.block = block.parent


def do(b: Builder, node: Node) -> None:
    body, condition = field(node, "body"), field(node, "condition")
    block = b.enter("while", node.start_byte, node.end_byte)
    b.statement(body)
    block.test = b.expr(condition)
    block.test_end, block.body_start = block.end, block.start
    if condition is not None:
        block.header = f"do while {b.header(condition, condition.start_byte, condition.end_byte)}"[:MAX_HEADER]
    b.block = block.parent


def try_(b: Builder, node: Node) -> None:
    group = b.arm("try", field(node, "body") or node.children[0])
    if (handler := field(node, "handler")) and (body := field(handler, "body")):
        block = b.enter("catch", body.start_byte, body.end_byte, None, group)
        assign(b, field(handler, "parameter"), Op("?"), block.start, block.line, "declare")
        b.statement(body)
        b.block = block.parent
    if (finalizer := field(node, "finalizer")) and (body := field(finalizer, "body")):
        b.arm("finally", body, None, group)


_STATEMENTS: dict[str, Statement] = {
    "program": definitions.body_of,
    "statement_block expression_statement ambient_declaration": Builder.statements,
    "comment html_comment empty_statement": common.skip,
    "lexical_declaration variable_declaration": declaration,
    "if_statement": if_,
    "switch_statement": switch,
    "for_in_statement": for_each,
    "for_statement while_statement": while_,
    "do_statement": do,
    "try_statement": try_,
    "labeled_statement": labelled,
    "return_statement": lambda b, node: b.exit("return", b.optional(b.first(node)), node),
    "throw_statement": lambda b, node: b.exit("raise", b.optional(b.first(node)), node),
    "break_statement": break_,
    "continue_statement": lambda b, node: _jump(b, "continue", node),
    "import_statement": modules.import_,
    "import_alias": modules.import_alias,
    "export_statement": export,
    "function_declaration generator_function_declaration function_signature": definitions.function_declaration,
    "class_declaration abstract_class_declaration interface_declaration": definitions.class_declaration,
    "type_alias_declaration": definitions.type_alias,
    "enum_declaration": definitions.enum,
    "internal_module module": definitions.namespace,
}


@cache
def grammar(*, jsx: bool) -> Grammar:
    language = tree_sitter_typescript.language_tsx() if jsx else tree_sitter_typescript.language_typescript()
    return Grammar(Language(language), EXPRESSIONS, _STATEMENTS)
