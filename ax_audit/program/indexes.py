"""The tables that say where, in one module, a name is given, held or changed."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ax_audit.program.expressions import children, is_this, last_name, place_of
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Expr, Index, Name, Result

if TYPE_CHECKING:
    from ax_audit.program.code import Module, Scope, Site

_MAY_HOLD = {
    Name,
    Attr,
    Index,
    Result,
    facts.Defined,
    facts.Record,
    facts.Items,
    facts.Choice,
    facts.Each,
    facts.Spread,
}
_MAY_STAND_IN = {Name, Attr, Result, facts.Imported, facts.Choice}
ALTERING = {
    **dict.fromkeys(["append", "push", "add", "unshift", "insert", "appendleft", "put", "put_nowait", "set"], "add"),
    "setdefault": "add",
    **dict.fromkeys(["extend", "update", "assign"], "merge"),
    **dict.fromkeys(["pop", "popleft", "shift", "remove", "discard", "delete", "splice"], "remove"),
}


@dataclass(eq=False, slots=True)
class Change:
    """An assignment to a variable or field (`whole`), or to a part of it, or a call that alters it.

    `member` is the field or literal key that is set; `depth` counts the steps from the place down to what changes.
    """

    scope: Scope
    block: int
    at: int
    line: int
    values: tuple[Expr, ...]
    how: str
    member: str = ""
    depth: int = 0


def holders(module: Module) -> dict[str | int, list[tuple[str, str]]]:
    """What may hold each name or scope, or a collection with it: a `variable`, `field` or `return`."""
    found: dict[str | int, list[tuple[str, str]]] = {}
    for scope in module.scopes:
        given = [
            (
                last_name(bind.target.of if isinstance(bind.target, Index) else bind.target),
                "variable" if isinstance(bind.target, Name) else "field",
                bind.value,
            )
            for bind in scope.facts.binds
            if bind.how != "define" and type(bind.value) in _MAY_HOLD
        ]
        given += [(scope.name, "return", each.value) for each in scope.facts.exits if type(each.value) in _MAY_HOLD]
        given += [
            (each.name, "variable", each.default) for each in scope.facts.params if type(each.default) in (Name, Attr)
        ]
        for holder, how, value in given:
            if isinstance(value, Name | Attr | facts.Defined):
                held = value.scope if isinstance(value, facts.Defined) else last_name(value)
                found.setdefault(held, []).extend([(holder, how)] if held != holder or how == "field" else ())
            elif isinstance(value, Result):
                site = module.sites[value.call]
                is_element = site.name in ("get", "values", "items", "bind", "partial")
                given += [(holder, how, each) for each in (site.receiver, *site.call.args[:1]) if is_element]
            elif value and type(value) in _MAY_HOLD:
                given += [(holder, how, child) for child in children(value)]
                if isinstance(value, facts.Record) and module.language != "python":
                    given += [
                        (key, "field", field)
                        for key, field in value.fields.items()
                        if last_name(field) not in ("", key)
                    ]
    return found


def aliases(module: Module) -> dict[str, list[str]]:
    """The other names under which this module holds something: `import {a as b}`, `b = lib.a`, `b = partial(a)`."""
    found: dict[str, list[str]] = {}
    for scope in module.scopes:
        for bind in scope.facts.binds:
            if type(bind.value) in _MAY_STAND_IN:
                for original in _standing_in(module, bind.value):
                    if original != (alias := last_name(bind.target)):
                        found.setdefault(original, []).append(alias)
    return found


def _standing_in(module: Module, value: Expr | None) -> list[str]:
    if type(value) is Result:
        site = module.sites[value.call]
        if site.name not in ("partial", "bind"):
            return []
        return _standing_in(module, site.receiver if site.name == "bind" else next(iter(site.call.args), None))
    if type(value) is facts.Imported:
        return [value.name or "default"]
    if type(value) is facts.Choice:
        return [name for option in value.options for name in _standing_in(module, option)]
    return [name] if (name := last_name(value)) else []


def sites_given(module: Module) -> dict[str | int, list[Site]]:
    """Calls by the names, and by the indexes of the scopes, that are given to them, also as a field or item."""
    found: defaultdict[str | int, list[Site]] = defaultdict(list)
    for site in module.sites:
        given = [*site.call.args, *site.call.keywords.values()]
        for value in given:
            if type(value) is Name:
                found[value.id].append(site)
            elif type(value) is Attr:
                found[value.name].append(site)
            elif type(value) is facts.Defined:
                found[value.scope].append(site)
            elif type(value) is facts.Record:
                given += value.fields.values()
            elif type(value) is facts.Items:
                given += value.items
            elif type(value) is Result and (made := module.sites[value.call]).name in ("partial", "bind"):
                given += filter(None, made.call.args[:1] if made.name == "partial" else [made.receiver])
    return dict(found)


def changes(scope: Scope) -> list[tuple[str, Change]]:
    """What one scope alters, by place: `name` for a variable, `.name` for a field of `this`."""
    found = []
    for bind in scope.facts.binds:
        target = bind.target
        if bind.value is not None and (placed := place_of(target)):
            place, depth = placed
            member = target.name if depth and type(target) is Attr else ""
            values = (target.key, bind.value) if type(target) is Index else (bind.value,)
            how = "update" if bind.how == "update" else "set" if depth else "whole"
            found.append((place, Change(scope, bind.block, bind.at, bind.line, values, how, member, depth)))
    for site in scope.sites:
        if altering := ALTERING.get(site.name):
            # Object.assign(target, source)
            operands = site.arguments if site.name == "assign" else (site.receiver, *site.arguments)
            if operands and operands[0] and (placed := place_of(operands[0])):
                call, given = site.call, tuple(filter(None, operands[1:]))
                found.append(
                    (placed[0], Change(scope, call.block, call.end, call.line, given, altering, "", placed[1] + 1))
                )
    return found


def subscript_calls(file: facts.FileFacts) -> list[facts.Call]:
    """`store[key] = value` as the call that it is, for the stores that work like a dictionary."""
    return [
        facts.Call(
            Attr(target.of, "__setitem__"),
            (target.key if isinstance(target, Index) else facts.Const(target.name), bind.value),
            {},
            bind.block,
            bind.at,
            bind.at,
            bind.line,
            1,
            bind.line,
            bind.line,
        )
        for scope in file.scopes
        for bind in scope.binds
        if isinstance(target := bind.target, Index | Attr) and bind.value and not is_this(target.of)
    ]
