"""Outline a Python file with libcst, which can crash its process: call this from a worker."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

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
from ax_audit.fix.python_syntax import aliases, collection_of, parse


def read(text: str) -> Outline:
    module = parse(text)
    reader = _Reader(text, module)
    outline = reader.outline
    reader.all(module.body)
    code = module.body[1:] if module.get_docstring() is not None else module.body
    outline.code_start = reader.span(code[0]).start if code else len(text)
    if code and (decorators := getattr(code[0], "decorators", ())):
        outline.code_start = reader.span(decorators[0]).start
    return outline


class _Reader:
    def __init__(self, text: str, module: cst.Module) -> None:
        self.positions = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self.starts = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        whole = Span(0, len(text))
        self.outline = Outline(text, True, Function("", whole))
        self.scope = Scope(whole, None, self.outline.module)
        self.loops: list[Span] = []
        self.methods: dict[str, Function] = {}
        self.prefix = ""
        self.leading = True

    def span(self, node: cst.CSTNode) -> Span:
        start, end = self.positions[node].start, self.positions[node].end
        return Span(self.starts[start.line] + start.column, self.starts[end.line] + end.column)

    def all(self, nodes: Sequence[cst.CSTNode | None]) -> None:
        for node in filter(None, nodes):
            self.one(node)

    def one(self, node: cst.CSTNode) -> None:
        match node:
            case cst.Name() | cst.Attribute() | cst.Subscript():
                self.use("read", node)
            case cst.Call(func=callee, args=arguments):
                self.all([each.value for each in arguments])
                self.use("call", callee, call=node)
            case cst.Await(expression=value):
                self.outline.awaits.append(self.span(node))
                self.one(value)
                if isinstance(value, cst.Call):
                    self.outline.uses[-1].awaited = True
            case cst.Assign(targets=targets, value=value):
                self.one(value)
                for each in targets:
                    self.bind(each.target, value)
            case cst.AnnAssign(target=target, value=given) | cst.NamedExpr(target=target, value=given):
                if given:
                    self.one(given)
                    self.bind(target, given)
                self.annotate(target, getattr(node, "annotation", None))
            case cst.AugAssign(target=target, value=value) | cst.WithItem(item=value, asname=cst.AsName(name=target)):
                self.one(value)
                self.bind(target, value, updates=isinstance(node, cst.AugAssign))
            case cst.Del(target=target) | cst.AsName(name=target):
                self.bind(target, None, updates=isinstance(node, cst.Del))
            case cst.MatchAs(name=cst.Name() as name) | cst.MatchStar(name=cst.Name() as name):
                self.bind(name, None)
            case cst.Global(names=names) | cst.Nonlocal(names=names):
                self.scope.outer.update(each.name.value for each in names if self.scope.parent)
            case cst.Import() | cst.ImportFrom():
                self.imports(node)
            case cst.For() | cst.While():
                self.loop(node)
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp():
                self.comprehension(node, node.for_in, [node.elt])
            case cst.DictComp():
                self.comprehension(node, node.for_in, [node.key, node.value])
            case cst.FunctionDef() | cst.Lambda() | cst.ClassDef():
                self.definition(node)
            case _:
                self.note(node)
                self.all(node.children)

    def note(self, node: cst.CSTNode) -> None:
        match node:
            case cst.Yield():
                self.outline.yields.append((self.span(node), self.scope.function))
            case cst.If(test=test) | cst.IfExp(test=test) | cst.BooleanOperation(left=test):
                self.outline.tests.append(self.span(test))
            case cst.Try() | cst.TryStar():
                self.outline.handlers += [self.span(each) for each in node.handlers]
                self.outline.fences += [self.span(node)] if node.finalbody else []
            case cst.With():
                self.outline.fences.append(self.span(node))
            case cst.Break() | cst.Continue() | cst.Return() | cst.Raise():
                self.jump(node)

    def path(self, node: cst.CSTNode) -> tuple[tuple[str, ...], list[cst.CSTNode]]:
        """The parts of `a.b["c"][d]`, and the expressions within it."""
        match node:
            case cst.Name(value=name):
                return (name,), []
            case cst.Attribute(value=value, attr=attribute):
                path, inner = self.path(value)
                return (*path, attribute.value), inner
            case cst.Subscript(value=value, slice=elements):
                path, inner = self.path(value)
                match elements:
                    case [cst.SubscriptElement(slice=cst.Index(value=cst.SimpleString(value=key)))]:
                        return (*path, f"[{key}]"), inner
                return (*path, COMPUTED), [*inner, *elements]
        return ("",), [node]

    def use(self, how: How, node: cst.CSTNode, value: cst.CSTNode | None = None, call: cst.Call | None = None) -> None:
        path, inner = self.path(node)
        self.all(inner)
        use = Use(how, path, self.span(call or node), self.scope)
        if value:
            use.value, use.aliases = self.span(value), tuple(aliases(value))
        if call:
            use.arguments = tuple(self.span(each.value) for each in call.args)
            use.receiver = self.span(node.value) if isinstance(node, cst.Attribute) else None
        self.outline.uses.append(use)

    def declare(self, name: cst.Name, kind: Literal["parameter", "variable", "import", "definition"]) -> None:
        if name.value not in self.scope.outer:
            self.scope.names.setdefault(name.value, Variable(name.value, kind, self.scope, self.span(name).start))

    def annotate(self, name: cst.CSTNode, annotation: cst.Annotation | None) -> None:
        if annotation and isinstance(name, cst.Name) and (variable := self.scope.names.get(name.value)):
            variable.annotation = self.outline.source(self.span(annotation.annotation))

    def bind(self, target: cst.CSTNode, value: cst.CSTNode | None, updates: bool = False) -> None:
        if isinstance(target, cst.Tuple | cst.List):
            for element in target.elements:
                self.bind(element.value, value, updates)
        elif isinstance(target, cst.Name):
            self.declare(target, "variable")
            self.use("update" if updates else "bind", target, value)
        else:
            self.use("change" if updates else "assign", target, value)

    def imports(self, node: cst.Import | cst.ImportFrom) -> None:
        listed = [] if isinstance(node.names, cst.ImportStar) else list(node.names)
        span = self.span(node)
        leads = self.leading and self.outline.text[span.start - 1 : span.start] in ("", "\n")
        if isinstance(node, cst.ImportFrom):
            module = "." * len(node.relative) + ((node.module and get_full_name_for_node(node.module)) or "")
            self.outline.imports.append(
                Import(module, span, leads, tuple(each.evaluated_name for each in listed) or ("*",))
            )
        else:
            self.outline.imports += [Import(each.evaluated_name, span, leads) for each in listed]
        for each in listed:
            name: cst.CSTNode = each.asname.name if each.asname else each.name
            while isinstance(name, cst.Attribute):
                name = name.value
            self.declare(cst.ensure_type(name, cst.Name), "import")
            self.use("bind", name)

    def jump(self, node: cst.Break | cst.Continue | cst.Return | cst.Raise) -> None:
        jump = Jump(
            "raise" if isinstance(node, cst.Raise) else "return", Statement(self.span(node)), self.scope.function
        )
        if isinstance(node, cst.Break | cst.Continue) and self.loops:
            jump.kind, jump.target = "break" if isinstance(node, cst.Break) else "continue", self.loops[-1]
        self.outline.jumps.append(jump)

    def loop(self, node: cst.For | cst.While) -> None:
        self.leading = False
        span, header = self.span(node), node.iter if isinstance(node, cst.For) else node.test
        first = node.body.body[0]
        statements = Span(
            self.span([*getattr(first, "decorators", ()), first][0]).start, self.span(node.body.body[-1]).end
        )
        opens = self.span(node.whitespace_before_colon).end + 1
        loop = Loop(Statement(span), self.scope, span.start, self.span(header), opens, statements)
        self.one(header)
        if isinstance(node, cst.While):
            loop.obstacle = "a `while` loop has no collection of items to skip"
        else:
            known = len(self.outline.uses)
            self.bind(node.target, header)
            loop.targets = self.outline.uses[known:]
            if collection := collection_of(header):
                loop.collection, loop.is_plain = self.span(collection), not self.path(collection)[1]
        self.outline.loops.append(loop)
        self.loops.append(span)
        self.one(node.body)
        self.loops.pop()
        loop.otherwise = self.span(node.orelse) if node.orelse else None
        self.all([node.orelse])

    def comprehension(self, node: cst.CSTNode, first: cst.CompFor, results: list[cst.CSTNode]) -> None:
        outer = self.scope
        self.one(first.iter)
        self.scope = Scope(self.span(node), outer, outer.function)
        clause: cst.CompFor | None = first
        while clause:
            self.all([] if clause is first else [clause.iter])
            self.bind(clause.target, clause.iter)
            self.all(clause.ifs)
            clause = clause.inner_for_in
        self.all(results)
        self.scope = outer

    def definition(self, node: cst.FunctionDef | cst.Lambda | cst.ClassDef) -> None:
        name = "<lambda>" if isinstance(node, cst.Lambda) else node.name.value
        self.leading &= isinstance(node, cst.Lambda)
        saved = outer, self.loops, self.methods, self.prefix = self.scope, self.loops, self.methods, self.prefix
        function = Function(self.prefix + name, self.span(node), outer.function)
        parameters = [] if isinstance(node, cst.ClassDef) else [p for p in node.params.children if type(p) is cst.Param]
        self.all([each.default for each in parameters])
        if not isinstance(node, cst.Lambda):
            self.declare(node.name, "definition")
            self.use("bind", node.name)
        if isinstance(node, cst.FunctionDef):
            function.is_async = node.asynchronous is not None
            function.returns = self.outline.source(self.span(node.returns.annotation)) if node.returns else ""
            if variable := outer.names.get(name):
                variable.function = function
            is_static = any(get_full_name_for_node(each.decorator) == "staticmethod" for each in node.decorators)
            if outer.is_class:
                function.siblings = self.methods
                self.methods.setdefault(name, function)
                function.receiver = parameters[0].name.value if parameters and not is_static else ""
        self.scope = Scope(function.span, outer, function, is_class=isinstance(node, cst.ClassDef))
        self.loops, self.methods, self.prefix = [], {}, f"{function.name}."
        for parameter in parameters:
            self.declare(parameter.name, "parameter")
            self.annotate(parameter.name, parameter.annotation)
        self.one(node.body)
        self.scope, self.loops, self.methods, self.prefix = saved
