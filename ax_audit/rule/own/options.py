"""A decorator's write that hangs on an option which the decorated function leaves out."""

from itertools import pairwise

from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.arguments import default_of
from ax_audit.resolve.kinds import Parameter
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Record


def is_switched_off(program: Program, write: Touch) -> bool:
    """`if (options.scope) save(result)`, in the wrapper of a function under `@retried({ tries: 2 })`."""
    hops = ((call, site) for call, site in pairwise(write.sites) if site.scope.parent and site.scope.parent.parent)
    return any(_is_off(program, call, site) for call, site in hops)


@remembered
def _is_off(program: Program, call: Site, site: Site) -> bool:
    scope = site.scope
    wrapped = [
        each for each in program.calls.runs(call) if any(at.scope is scope for at in program.calls.wrappers(each))
    ]
    tests = [each.test for each in scope.blocks_around(site.call.block) if each.kind == "if" and wrapped]
    return any(all(_is_left_out(program, test, scope, function) for function in wrapped) for test in tests if test)


def _is_left_out(program: Program, test: Expr, wrapper: Scope, function: Scope) -> bool:
    home = function.parent or function
    uses = (at for at in home.sites_in(*function.facts.decorators))
    made = ((use, each) for use in uses for each in program.calls.callees(use).functions if each in wrapper.enclosing)
    for use, factory in made:
        if type(test) is Name and wrapper.declaring(test.id) is factory and test.id in factory.params:
            default, given = default_of(factory, test.id), program.values.local.arguments(use, factory, test.id, False)
            return type(default) is Const and not default.value and all(each is default for each in given)
        if type(test) is Attr and all(type(each) is Record and not each.rest for each in use.arguments):
            sources = [each.what for each in program.dependence.all([test], wrapper)]
            is_option = any(type(each) is Parameter and each.function is factory for each in sources)
            # The defaults stand somewhere in the decorator's module.
            values = [(scope, bind.value) for scope in factory.module.scopes for bind in scope.facts.binds]
            values += ((scope, each.value) for scope in factory.module.scopes for each in scope.facts.exits)
            parts = (part for scope, value in values for part in scope.parts(value))
            return is_option and not any(
                type(at) is Record and test.name in at.fields for at in (*use.arguments, *parts)
            )
    return False
