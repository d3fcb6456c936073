"""What only looks like an option: a parameter that a wrapper passes on and no caller gives, or a field of a type."""

from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Module
from ax_audit.resolve.origins import Frame
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Record


def is_absent(program: Program, expr: Expr, frame: Frame) -> bool:
    """Whether a name or a field surely holds nothing on this chain of calls."""
    roots = program.origins.roots(expr, frame) if isinstance(expr, Name | Attr) else []
    return bool(roots) and all(_is_nothing(program, *root) for root in roots) and not _is_set(program, expr, frame)


def _is_nothing(program: Program, root: Expr, frame: Frame) -> bool:
    match root:
        case Const(value=None):
            return True
        case Attr(of=holder, name=name):
            holders = [each for each, _ in program.origins.roots(holder, frame)]
            return all(isinstance(each, Record) and not each.rest and name not in each.fields for each in holders)
        case Name(id=name) if home := frame.scope.declaring(name):
            return name in home.params and frame.at(home).site is not None
    return False


def _is_set(program: Program, expr: Expr, frame: Frame) -> bool:
    """A field that starts as nothing may be set from outside its class."""
    return isinstance(expr, Attr) and bool(program.project.index(frame.scope.module).changes_through(expr.name))


@remembered
def types_in(program: Program, module: Module) -> set[Expr]:
    """The object types of a module's annotations and aliases, which are records too."""
    written: list[Expr | None] = []
    for scope in module.scopes if module.language != "python" else ():
        written += (scope.facts.returns, *(param.type for param in scope.facts.params))
        written += (bind.value if bind.how == "define" else bind.type for bind in scope.facts.binds)
    return {part for part in module.top.parts(*written) if isinstance(part, Record)}
