"""Facts written out as short text, so that a test can state them on one line."""

from ax_audit.syntax import facts as f
from ax_audit.syntax.lower import lower
from ax_audit.syntax.packing import pack, unpack


class Lowered:
    def __init__(self, path, source):
        self.facts = unpack(pack(lower(path, source.encode())))
        self.fault, self.blocks = self.facts.fault, self.facts.blocks
        self.calls = [self.spell(call.callee) for call in self.facts.calls]
        self.binds = self.binds_of(self.facts.scopes[0])

    def scope(self, name):
        [scope] = [scope for scope in self.facts.scopes if scope.name == name]
        return scope

    def binds_of(self, scope):
        return [
            f"{bind.how} {self.spell(bind.target)}"
            + (f": {self.spell(bind.type)}" if bind.type else "")
            + (f" = {self.spell(bind.value)}" if bind.value else "")
            for bind in scope.binds
        ]

    def nesting(self, callee):
        """The kinds of the blocks around the one call of `callee`, from the outside in."""
        block, kinds = self.blocks[self.facts.calls[self.calls.index(callee)].block], []
        while block.parent >= 0:
            kinds.insert(0, block.kind)
            block = self.blocks[block.parent]
        return kinds

    def calls_by_nesting(self):
        found = {}
        for callee in self.calls:
            found.setdefault(" ".join(self.nesting(callee)), []).append(callee)
        return {nesting: " ".join(callees) for nesting, callees in found.items()}

    def all(self, values):
        return ", ".join(map(self.spell, values))

    def spell(self, value):
        match value:
            case None:
                return "-"
            case f.Name(name):
                return name
            case f.Attr(of, name):
                return f"{self.spell(of)}.{name}"
            case f.Index(of, key):
                return f"{self.spell(of)}[{self.spell(key)}]"
            case f.Const(literal):
                return repr(literal)
            case f.Items(items):
                return f"[{self.all(items)}]"
            case f.Record(fields, rest):
                entries = [f"{key}: {self.spell(each)}" for key, each in fields.items()]
                return "{" + ", ".join([*entries, *map(self.spell, rest)]) + "}"
            case f.Result(index):
                call = self.facts.calls[index]
                keywords = [f"{key}={self.spell(each)}" for key, each in call.keywords.items()]
                return f"{self.spell(call.callee)}({', '.join([*map(self.spell, call.args), *keywords])})"
            case f.Defined(scope):
                return f"<{self.facts.scopes[scope].name}>"
            case f.Op(op, operands):
                return f"{op}({self.all(operands)})"
            case f.Text(parts) | f.Choice(parts):
                return f"{type(value).__name__}({self.all(parts)})"
            case f.Spread(of) | f.Each(of) | f.Collected(of):
                return f"{type(value).__name__}({self.spell(of)})"
            case f.Imported(module, name):
                return f"<{module}:{name}>"
            case f.This(of):
                return f"<{of}>"
