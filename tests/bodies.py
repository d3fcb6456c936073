"""One function's body as flow/ sees it, with its calls known by name."""

from textwrap import dedent, indent

from ax_audit.flow.code import Module
from ax_audit.syntax.lower import lower


def as_function(language, body):
    if language == "python":
        return f"def main(given=None):\n{indent(dedent(body), '    ')}\n"
    return f"function main(given) {{\n{body}\n}}\n"


class Body:
    def __init__(self, language, body):
        self.text = as_function(language, body)
        facts = lower("a.py" if language == "python" else "a.ts", self.text.encode())
        assert facts.fault is None
        self.scope = Module("a", language, False, facts, False).scopes[1]
        self.graph, self.paths = self.scope.graph, self.scope.paths
        self.sites = {site.name: site for scope in self.scope.family() for site in scope.sites}
        self.nodes = {site.name: site.node for site in self.scope.sites}
        self.names = {node: name for name, node in self.nodes.items()}

    def calls_in(self, expr):
        return " ".join(sorted(site.name for site in self.scope.sites_in(expr)))
