"""Which file or library an import names, and which release of a library a project has."""

import json

import pytest

from ax_audit.model import is_source
from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.resolution import Imports
from ax_audit.resolve.imports.versions import version_of


def manifests(files):
    return Manifests({path: (it if isinstance(it, str) else json.dumps(it)).encode() for path, it in files.items()})


def imports(files):
    return Imports([path for path in files if is_source(path)], manifests(files))


def options(**given):
    return {"compilerOptions": given}


@pytest.mark.parametrize(
    ("code", "module", "files", "found"),
    [
        ("from agents import writer", "agents", {"app/agents/writer.py": ""}, "app/agents"),
        ("from agents import Agent", "agents", {"app/agents/writer.py": ""}, None),
        ("from agents import Writer", "agents", {"agents.py": "class Writer: ..."}, "agents.py"),
        ("from agents import Agent", "agents", {"agents.py": "class Writer: ..."}, None),
        ("from agents import Agent", "agents", {"agents.py": "from agents import Agent"}, None),
        ("from agents import *", "agents", {"agents/__init__.py": ""}, "agents/__init__.py"),
        ("import agents as a\na.write()", "agents", {"agents.py": "def write(): ..."}, "agents.py"),
        ("from agents import Agent", "agents", {"src/agents.py": "class Agent: ..."}, "src/agents.py"),
        ("from openai import OpenAI", "openai", {"tests/stubs/openai.py": "class OpenAI: ..."}, None),
        (
            "from agents import Agent",
            "agents",
            {"src/agents.py": "class Agent: ...", "pyproject.toml": '[project]\nname = "openai-agents"'},
            None,
        ),
        ("from secrets import KEY", "secrets", {"app/secrets.py": "KEY = 1"}, "app/secrets.py"),
        ("from secrets import token_hex", "secrets", {"app/secrets.py": "KEY = 1"}, None),
        ("from queue import Queue", "queue", {"app/__init__.py": "", "app/queue.py": "class Queue: ..."}, None),
        ("", "tools", {"tools/src/tools/__init__.py": ""}, "tools/src/tools/__init__.py"),
        ("", "web.views", {"lib/__init__.py": "", "lib/web/views.py": ""}, "lib/web/views.py"),
    ],
)
def test_python(code, module, files, found):
    assert imports({"app/main.py": code} | files).resolve("app/main.py", module) == found


def test_a_package_imports_from_itself_and_a_module_does_not():
    project = imports({"shop/__init__.py": "", "shop/yaml.py": "", "shop/toolz.py": ""})
    assert project.resolve("shop/__init__.py", ".") == "shop/__init__.py"
    assert project.resolve("shop/toolz.py", "toolz") is None


# Each leads from web/src/a.ts to web/src/lib/m.ts.
SCRIPTS = {
    "configDir": (
        "@x/m",
        {
            "web/tsconfig.json": {"extends": "@r/config/node"},
            "config/package.json": {"name": "@r/config", "exports": {"./node": "./presets/n.json"}},
            "config/presets/n.json": options(paths={"@x/*": ["${configDir}/src/lib/*"]}),
        },
    ),
    "the last base wins, with its own bases": (
        "@x/m",
        {
            "web/tsconfig.json": {"extends": ["../a", "../b.json"]},
            "a.json": options(paths={"@x/*": ["other/*"]}),
            "b.json": {"extends": "./c.json"},
            "c.json": {"extends": "./b.json", **options(paths={"@x/*": ["web/src/lib/*"]})},
        },
    ),
    "paths start at baseUrl": ("m", {"web/tsconfig.json": options(baseUrl="src", paths={"m": ["lib/m"]})}),
    "the longest prefix wins": (
        "@x/m",
        {"tsconfig.json": options(paths={"*": ["other/m"], "@x/*": ["web/src/lib/*"]})},
    ),
    "the reference that includes the file": (
        "@/m",
        {
            "tsconfig.json": {"references": [{"path": "./cfg/node.json"}, {"path": "./cfg/web.json"}]},
            "cfg/node.json": {"include": ["../other"], **options(paths={"@/*": ["../other/*"]})},
            "cfg/web.json": {"include": ["../web/src/**/*"], **options(paths={"@/*": ["../web/src/lib/*"]})},
        },
    ),
    "rootDirs": ("./m.js", {"web/tsconfig.json": options(rootDirs=["src", "src/lib"])}),
    "outDir": (
        "w/m",
        {
            "web/package.json": {"name": "w", "exports": {"./*": {"types": "./built/*.d.ts"}}},
            "web/tsconfig.json": options(outDir="built", rootDir="src/lib"),
        },
    ),
    "a build folder for each format": ("w", {"web/package.json": {"name": "w", "main": "dist/esm/lib/m.js"}}),
    "a linked folder": ("x/m", {"web/package.json": {"dependencies": {"x": "file:./src/lib"}}}),
    "importMap": (
        "x/m.ts",
        {"deno.jsonc": '{"importMap": "d/m.json",}', "d/m.json": {"imports": {"x/": "../web/src/lib/"}}},
    ),
    "scopes": (
        "m",
        {"deno.json": {"imports": {"m": "./other/m.ts"}, "scopes": {"./web/": {"m": "./web/src/lib/m.ts"}}}},
    ),
    "a Deno workspace": ("@r/w", {"web/deno.json": {"name": "@r/w", "exports": "./src/lib/m.ts"}}),
    "vite": ("@x/m", {"web/vite.config.ts": "({alias: {a: b, '@x': path.resolve(__dirname, 'src', 'lib')}})"}),
    "vite list": ("x/m", {"web/vite.config.ts": "({alias: [{find: 'x', replacement: '/src/lib'}]})"}),
    "svelte": ("$x/m", {"web/svelte.config.js": "({kit: {alias: {$x: 'src/lib'}}})"}),
}


@pytest.mark.parametrize(("module", "files"), SCRIPTS.values(), ids=SCRIPTS)
def test_scripts(module, files):
    sources = dict.fromkeys(["web/src/a.ts", "web/src/lib/m.ts", "other/m.ts"], "")
    assert imports(sources | files).resolve("web/src/a.ts", module) == "web/src/lib/m.ts"


@pytest.mark.parametrize(
    ("names", "manifest", "found"),
    [("{ write }", {}, "ai/index.ts"), ("{ generateText }", {}, None), ("{ write }", {"version": "6.0.0"}, None)],
)
def test_a_script_comes_before_a_library_where_it_has_the_names(names, manifest, found):
    files = {"a.ts": f'import {names} from "ai"', "ai/index.ts": "export function write() {}"}
    files |= {"tsconfig.json": options(baseUrl="."), "ai/package.json": {"name": "ai", **manifest}}
    assert imports(files).resolve("a.ts", "ai") == found


@pytest.mark.parametrize("module", ["/abs/x", "//x", "https://example.com/x.ts", "../../../x", "", "@", "*"])
def test_odd_names_and_manifests_resolve_to_nothing(module):
    files = {
        "a.ts": "",
        "tsconfig.json": {"extends": 1, "references": "/", **options(baseUrl="/", outDir="/", paths=[1])},
        "package.json": {"name": [], "exports": 3, "imports": {"*": None}, "dependencies": {"x": 1}},
        "deno.json": {"importMap": "/", "scopes": {"/": 1}},
    }
    assert imports(files).resolve("a.ts", module) is None


@pytest.mark.parametrize(
    ("module", "library"),
    [
        ("node:fs/promises", "fs/promises"),
        ("npm:openai@^4.1/resources", "openai/resources"),
        ("jsr:@std/fs@1", "@std/fs"),
        ("https://esm.sh/v135/@anthropic-ai/sdk@0.30?target=deno", "@anthropic-ai/sdk"),
        ("https://cdn.jsdelivr.net/npm/openai@4/+esm", "openai"),
        ("https://deno.land/x/openai@v4.69.0/mod.ts", "openai"),
        ("https://deno.land/std@0.224.0/fs/mod.ts", "@std/fs"),
        ("llm/helpers/zod", "openai/helpers/zod"),
        ("ai-v5", "ai"),
    ],
)
def test_the_library_behind_a_name(module, library):
    files = {"deno.json": {"imports": {"llm": "npm:openai@4"}}, "package.json": {"dependencies": {"ai-v5": "npm:ai@5"}}}
    assert imports(files).library_path("src/a.ts", module) == (library,)


def test_what_looks_local_and_is_missing():
    project = imports(
        dict.fromkeys(["a.ts", "b.ts", "a.py", "shop/__init__.py", "shop/acp/__init__.py", "agents/__init__.py"], "")
        | {"tsconfig.json": options(baseUrl=".", paths={"@x/*": ["x/*"], "*": ["types/*"]})}
        | {"package.json": {"dependencies": {"@r/llm": "workspace:*"}}}
    )
    missing = ["./gone", "@/gone", "$lib/gone", "#gone", "@x/gone", "@r/llm"]
    others = ["./b", "./a.css", "./b?raw", "lodash", "@scope/name", "$app/stores"]
    assert [module for module in missing + others if project.is_missing("a.ts", module)] == missing
    modules = [".gone", "shop.gone", "shop", "numpy", "agents.mcp"]
    assert [module for module in modules if project.is_missing("a.py", module)] == modules[:2]
    assert not project.is_missing("shop/a.py", "acp.schema")


@pytest.mark.parametrize(
    ("wanted", "version"),
    [
        ("6.0.1", (6, 0, 1)),
        ("7.0.0-beta.12", (7, 0, 0)),
        ("^6.0.1", (6,)),
        ("^0.3.1", (0, 3)),
        ("~6.1.2", (6, 1)),
        ("6.x", (6,)),
        (">=6.1 <7.0.0", (6,)),
        (">=5", ()),
        ("^5 || ^6", ()),
        ("latest", ()),
        ("catalog:v5", ()),
        ("npm:ai@^5.1", (5,)),
    ],
)
def test_what_is_certain_of_a_range(wanted, version):
    files = {"web/package.json": {"dependencies": {"ai": wanted}}, "package.json": {"dependencies": {"ai": "1"}}}
    assert version_of(manifests(files), "web/src/a.ts", "ai") == version


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("package-lock.json", '"node_modules/{}": {{\n "version": "{}"}},'),
        ("pnpm-lock.yaml", "\n  {}@{}(zod@4.1.0):"),
        ("yarn.lock", '\n"{}@npm:^6":\n  version: {}'),
        ("bun.lock", '"x": ["{}@{}", ""],'),
    ],
)
def test_a_lock_file_makes_a_range_exact(name, entry):
    lock = "".join(entry.format(*each) for each in [("openai", "6.9.9"), ("ai", "5.0.3"), ("ai", "6.2.4")])
    files = {name: lock, "web/package.json": {"dependencies": {"ai": "^6.0.0"}}}
    assert version_of(manifests(files), "web/a.ts", "ai") == (6, 2, 4)
    assert version_of(manifests(files), "a.ts", "ai") == ()


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"requirements.txt": "google-adk-extra==3\nGoogle_ADK[a2a] == 1.4.2  # pinned"}, (1, 4, 2)),
        ({"pyproject.toml": "[project]\ndependencies = [\"google-adk>=1.4,<2; python_version>'3'\"]"}, (1,)),
        ({"pyproject.toml": '[project]\ndependencies = ["google-adk~=1.4.2"]'}, (1, 4)),
        ({"pyproject.toml": '[tool.poetry.dependencies]\ngoogle-adk = {version = "^1.4"}'}, (1,)),
        ({"pyproject.toml": "[broken", "uv.lock": 'name = "google-adk"\nversion = "2.1.0"'}, (2, 1, 0)),
        ({"requirements.txt": "google-adk>=1.4"}, ()),
    ],
)
def test_the_version_of_a_python_library(files, version):
    assert version_of(manifests(files), "app/main.py", "google-adk") == version


def test_a_scan_reads_a_base_config_of_any_name(project):
    project.write(
        {
            "tsconfig.json": '{"extends": "./cfg/web"}',
            "cfg/web.json": '{"extends": ["./shared.jsonc"]}',
            "cfg/shared.jsonc": '{"compilerOptions": {"paths": {"@x/*": ["../lib/*"]}}}',
            "lib/m.ts": 'import { generateText } from "ai";\nexport const foo = (prompt) => generateText({ prompt });',
            "a.ts": 'import { foo } from "@x/m";\nfor (const x of xs) await foo(x);',
            "package-lock.json": " " * 3_000_000,
        }
    )
    report = project.report()
    assert [each["file"] for each in report["findings"]] == ["a.ts"]
    assert (report["problems"], report["summary"]["files"]) == ([], 2)
