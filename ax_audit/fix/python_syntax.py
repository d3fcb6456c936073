"""Small questions about a Python syntax tree."""

import libcst as cst
from libcst.helpers import get_full_name_for_node

from ax_audit.fix.outline import Unfit

_WRAPPERS = {"enumerate", "tqdm", "tqdm.tqdm", "track", "sorted", "reversed", "list", "tuple"}
_VIEWS = {"items", "keys", "values"}


def parse(text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
        raise Unfit("cannot be parsed", f"libcst cannot parse the file: {str(error).splitlines()[0]}") from None


def aliases(node: cst.CSTNode) -> list[str]:
    """The variables whose object, or a part of it, the expression may give."""
    match node:
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Slice())]):
            return []
        case cst.Name(value=name):
            return [name]
        case cst.Attribute(value=value) | cst.Subscript(value=value):
            return aliases(value)
        case cst.BooleanOperation(left=first, right=second) | cst.IfExp(body=first, orelse=second):
            return aliases(first) + aliases(second)
        case cst.Call(func=cst.Attribute(value=value, attr=name)) if name.value in {"get", "setdefault", *_VIEWS}:
            return aliases(value)
        case cst.Call(func=cst.Name(value="enumerate" | "zip" | "reversed"), args=arguments):
            return [name for each in arguments for name in aliases(each.value)]
    return []


def collection_of(node: cst.BaseExpression) -> cst.BaseExpression | None:
    """What a `for` walks, without views of it. None where its variables already say all that there is to it."""
    match node:
        case cst.Call(func=cst.Name(value="range" | "zip" | "trange")):
            return None
        case cst.List() | cst.Tuple() | cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Slice())]):
            return None
        case cst.Call(func=cst.Attribute(value=value, attr=view), args=[]) if view.value in _VIEWS:
            return collection_of(value)
        case cst.Call(func=callee, args=[cst.Arg(star="", keyword=None, value=value), *_]):
            if get_full_name_for_node(callee) in _WRAPPERS and not isinstance(value, cst.GeneratorExp):
                return collection_of(value)
        case cst.GeneratorExp():
            return None
    return node
