"""Parse every source file below the current folder with tree-sitter, on one core, and print how many there were."""

from pathlib import Path

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Parser

PARSERS = {
    ".py": Parser(Language(tree_sitter_python.language())),
    **dict.fromkeys((".ts", ".mts", ".cts"), Parser(Language(tree_sitter_typescript.language_typescript()))),
    **dict.fromkeys((".tsx", ".js", ".jsx", ".mjs", ".cjs"), Parser(Language(tree_sitter_typescript.language_tsx()))),
}

if __name__ == "__main__":
    sources = [path for path in Path().rglob("*") if path.suffix in PARSERS and path.is_file()]
    for path in sources:
        PARSERS[path.suffix].parse(path.read_bytes())
    print(len(sources))
