"""Which loops `fix` patches, and why it leaves the others."""

import pytest
from fixing import plan

PYTHON_LEFT = {
    "while": ("while todo:  # here\n  out.append(ask(todo))", "not a `for` over a collection"),
    "comprehension": ("return [ask(x) for x in xs]  # here", "not a `for` statement"),
    "counter": ("n = 0\nfor x in xs:  # here\n  n += len(ask(x))", "`n` is carried"),
    "previous result": ("last = ''\nfor x in xs:  # here\n  last = ask(x, last)", "`last` is carried"),
    "set on some passes": ("for x in xs:  # here\n  if x:\n    s = x\n  ask(s)", "`s` is carried"),
    "stale after an error": (
        "r = None\nfor x in xs:  # here\n  try:\n    r = ask(x)\n  except OSError:\n    pass\n  out.append(r)",
        "`r` is carried",
    ),
    "local read after": ("for x in xs:  # here\n  r = ask(x)\nreturn r", "`r` is set in the loop and read"),
    "local read in else": ("for x in xs:  # here\n  r = ask(x)\nelse:\n  out.append(r)", "`r` is set in the loop"),
    "local read in a handler": ("try:\n  for x in xs:  # here\n    r = ask(x)\nexcept OSError:\n  return r", "`r`"),
    "local read by the outer loop": ("while go():\n  use(r)\n  for x in xs:  # here\n    r = ask(x)", "`r`"),
    "local read by a closure": ("def show(): return r\nfor x in xs:  # here\n  r = ask(x)\nshow()", "`r`"),
    "global": (
        "global last\nlast = 0\nfor x in xs:  # here\n  def f():\n    global last\n    last += 1\n  ask(f)",
        "`last`",
    ),
    "dict": ("d = {}\nfor x in xs:  # here\n  d[x] = ask(x)", "`d[...]`"),
    "set": ("seen = set()\nfor x in xs:  # here\n  seen.add(ask(x))", "`seen.add`"),
    "list popped": ("for x in xs:  # here\n  out.append(ask(x))\n  out.pop(0)", "`out.pop`"),
    "earlier result changed": ("for x in xs:  # here\n  out.append(ask(x))\n  out[0]['n'] = 1", "changes an object"),
    "list of lists": ("for x in xs:  # here\n  out[x].append(ask(x))", "changes an object"),
    "item": ("for x in xs:  # here\n  x.summary = ask(x)", "changes its items"),
    "item by another name": ("for x in xs:  # here\n  m = x.get('meta')\n  m['a'] = ask(x)", "changes its items"),
    "item by setattr": ("for x in xs:  # here\n  setattr(x, 'a', ask(x))", "changes its items"),
    "work list grows": ("for x in xs:  # here\n  xs.append(ask(x))", "decides its passes"),
    "deque": ("q = deque()\nfor x in xs:  # here\n  q.append(ask(x))", "`q` (line 5) is not a list"),
    "generator": ("for x in xs:  # here\n  yield ask(x)", "yields"),
    "steps in the iterator": ("for r in ask_all(xs):  # here\n  out.append(r)\n  print(r)", "not in its body"),
    "memory": ("for x in xs:  # here\n  out.add_message(ask(x))", "`out.add_message`"),
    "open file": ("with open('o', 'w') as f:\n  for x in xs:  # here\n    print(ask(x), file=f)", "`f`"),
    "emptied file": ("out.write_text('')\nfor x in xs:  # here\n  add(out, ask(x))", "`out` is emptied"),
    "late commit": ("for x in xs:  # here\n  out.execute('insert', ask(x))\nout.commit()", "only committed"),
    "chat": ("chat = out.start_chat()\nfor x in xs:  # here\n  chat.send_message(x)", "`chat`"),
    "helper": ("n = 0\ndef f(x):\n  nonlocal n\n  n += 1\nfor x in xs:  # here\n  f(ask(x))", "changes `n`"),
    "gathered": ("jobs = []\nfor x in xs:  # here\n  jobs.append(ask(x))\nawait gather(*jobs)", "awaited later"),
    "submitted": ("for x in xs:  # here\n  out.append(pool.submit(ask, x))", "does not wait"),
    "run id": ("i = uuid4()\nd = f'o/{i}'\nfor x in xs:  # here\n  ask(x, d)", "new at each start"),
    "locals()": ("for x in xs:  # here\n  ask('{out}'.format(**locals()))", "hides its inputs"),
}
PYTHON_PATCHED = {
    "no state": ("for x in xs:  # here\n  ask(x)", "items=xs)"),
    "helper's fields": ("def f(x, out):\n  ask(x, out.lang)\nfor x in xs:  # here\n  f(x, out)", 'fields=["lang"]'),
    "recursion": ("done = []\nfor x in xs:  # here\n  done.extend(await run(x, out))", "save(done)"),
    "pure method": ("for x in xs:  # here\n  r = out.remove_tags(ask(x))", "save()"),
    "date": ("day = now().strftime('%Y-%m-%d')\nfor x in xs:  # here\n  ask(x, day)", "inputs=[day]"),
    "both arms bind": (
        "for x in xs:  # here\n  if x:\n    r = 1\n  else:\n    r = 2\n  out.append(ask(r))",
        "save(out)",
    ),
    "handler logs": (
        "for x in xs:  # here\n  try:\n    r = ask(x)\n    out.append(load(r))\n  except ValueError:\n    print(r)",
        "save(out)",
    ),
    "local bound again after": ("for x in xs:  # here\n  r = ask(x)\nr = 1\nreturn r", "save()"),
    "loop variable read after": ("for x in xs:  # here\n  ask(x)\nreturn x", "restore(x)"),
    "own objects": ("for x in xs:  # here\n  m = [x]\n  m.append(1)\n  d = dict(x)\n  d['a'] = ask(m)", "save()"),
    "comprehension variable": ("for x in xs:  # here\n  ask([r for r in x])\nreturn [r for r in xs]", "save()"),
    "progress bar": ("bar = tqdm()\nfor x in xs:  # here\n  ask(x)\n  bar.update(1)", "items=xs)"),
    "timer": ("t = time.time()\nfor x in xs:  # here\n  ask(x)\n  show(time.time() - t)", "items=xs)"),
    "maybe unbound": ("if out:\n  s = 1\nfor x in xs:  # here\n  ask(out and s)", 'locals().get("s")'),
    "fields": ("for x in xs:  # here\n  ask(x, out.style.lang)", 'inputs=[out], fields=["style", "lang"]'),
    "list in a dict": ('for x in xs:  # here\n  out["r"].append(ask(x))', 'save(out.get("r"))'),
    "optional owner": ("for x in xs:  # here\n  if out:\n    out.r.append(ask(x))", 'getattr(out, "r", None)'),
    "appended by a closure": ("def f(x):\n  out.append(ask(x))\nfor x in xs:  # here\n  f(x)", "save(out)"),
    "name clash": ("checkpoint = 1\nfor x in xs:  # here\n  ask(x)", "loop_checkpoint.clear()"),
    "items from a call": ("for i, x in enumerate(load(xs)):  # here\n  ask(x)", "in enumerate(items):"),
}
SCRIPT_LEFT = {
    "while": ("while (xs.length) await ask(xs); // here", "not a `for` over a collection"),
    "endless": ("for (;;) await ask(xs); // here", "not a `for` over a collection"),
    "counter moved": ("for (let i = 0; i < xs.length; i++) { if (await ask(i)) i--; } // here", "moves the counter"),
    "total": ("let n = 0;\nfor (const x of xs) n += await ask(x); // here", "`n` is carried"),
    "local read after": ("let r;\nfor (const x of xs) r = await ask(x); // here\nreturn r;", "`r` is set in"),
    "var read after": ("for (const x of xs) { var r = await ask(x); } // here\nreturn { r };", "`r` is set in"),
    "map": ("for (const x of xs) out.set(x, await ask(x)); // here", "`out.set`"),
    "record": ("for (const x of xs) out[x] = await ask(x); // here", "`out[...]`"),
    "assigned": ("for (const x of xs) Object.assign(out, await ask(x)); // here", "changes an object"),
    "item": ("for (const { meta } of xs) meta!.a = await ask(meta); // here", "changes its items"),
    "item by index": ("for (let i = 0; i < 9; i++) { const x = xs[i]; x.a = await ask(x); } // here", "`x.a`"),
    "session": (
        "const session = new MemorySession();\nfor (const x of xs) await ask(x, { session }); // here",
        "`session`",
    ),
    "promises": ("for (const x of xs) out.push(ask(x)); // here\nawait Promise.all(out);", "awaited later"),
    "then": ("for (const x of xs) ask(x).then((r) => out.push(r)); // here", "does not wait"),
    "run id": ("const id = randomUUID();\nfor (const x of xs) await ask(x, id); // here", "new at each start"),
    "copy of an argument": ("for (const x of xs) out = [...out, await ask(x)]; // here", "`out` is carried"),
}
SCRIPT_PATCHED = {
    "shadowed": (
        "let r = 1;\nfor (const x of xs) { const r = await ask(x); out.push(r); } // here\nreturn r;",
        "save(out)",
    ),
    "scratch variable": ("let r;\nfor (const x of xs) { r = await ask(x); out.push(r); } // here", "save(out)"),
    "keys": ("for (const k in xs) await ask(k); // here", "{ items: xs }"),
    "generic call": ("for await (const x of xs) out.push(await ask<string>(x)); // here", "restore(x, out)"),
    "optional owner": ("for (const x of xs) out?.all.push(await ask(x)); // here", "save(out?.all)"),
    "declared later": ("for (const x of xs) await ask(() => late); // here\nconst late = 1;", "{ items: xs }"),
    "name clash": ("for (const checkpoint of xs) await ask(checkpoint); // here", "loopCheckpoint.restore(checkpoint)"),
}


def python(body):
    return plan("a.py", "async def run(xs, out):\n\n" + "".join(f"  {line}\n" for line in body.split("\n")))


def script(body):
    return plan("a.ts", f"async function run(xs, out) {{\n{body}\n}}\n")


def cases(*tables):
    return [
        pytest.param(language, body, expected, id=f"{language.__name__}: {name}")
        for language, table in zip((python, script), tables, strict=True)
        for name, (body, expected) in table.items()
    ]


@pytest.mark.parametrize(("language", "body", "reason"), cases(PYTHON_LEFT, SCRIPT_LEFT))
def test_left(language, body, reason):
    text, (left,) = language(body)
    assert reason in left
    assert "Checkpoint" not in text


@pytest.mark.parametrize(("language", "body", "expected"), cases(PYTHON_PATCHED, SCRIPT_PATCHED))
def test_patched(language, body, expected):
    text, left = language(body)
    assert left == []
    assert expected in text


METHODS = """
    class Translator:
        def ask(self, text):
            if self.client is None:
                self.client = connect()
            {extra}
            return self.client.ask(text, self.language)

        def run(self, texts):
            for text in texts:  # here
                self.done.append(self.ask(text))
"""


def test_the_key_has_the_fields_that_other_methods_read_but_not_a_lazy_client():
    text, _ = plan("a.py", METHODS.format(extra="pass"))
    assert 'inputs=[self], fields=["language"]' in text
    assert "save(self.done)" in text


def test_state_that_another_method_changes_is_carried():
    _, left = plan("a.py", METHODS.format(extra="self.spent += 1"))
    assert left == ["changes an object: it calls `Translator.ask`, which changes `self.spent` (line 5)"]


def test_python_layout():
    text, _ = plan(
        "a.py",
        """
        def run(xs, lang):
            out = []
            # One call for each.
            for i, x in enumerate(xs):  # here
                # Blank ones cost nothing.
                if not x.strip():
                    continue
                r = ask(x, lang)
                if r == 'skip': continue
                if r == 'stop':
                    return out
                out.append(r)
                # out.append(x)

            return out
        """,
    )
    assert text == (
        "def run(xs, lang):\n"
        "    out = []\n"
        "    checkpoint = Checkpoint('a.py:run', items=xs, inputs=[lang])\n"
        "    # One call for each.\n"
        "    for i, x in enumerate(xs):  # here\n"
        "        if checkpoint.restore((i, x), out):\n"
        "            continue\n"
        "        # Blank ones cost nothing.\n"
        "        if not x.strip():\n"
        "            continue\n"
        "        r = ask(x, lang)\n"
        "        if r == 'skip':\n"
        "            checkpoint.save(out)\n"
        "            continue\n"
        "        if r == 'stop':\n"
        "            checkpoint.clear()\n"
        "            return out\n"
        "        out.append(r)\n"
        "        checkpoint.save(out)\n"
        "        # out.append(x)\n"
        "    checkpoint.clear()\n"
        "\n"
        "    return out\n"
    )


def test_script_layout_with_tabs_single_quotes_and_no_semicolons():
    text, _ = plan(
        "a.ts",
        "async function run(items: string[]) {\n"
        "\tconst out = ['é']\n"
        "\tfor (const x of items) { // here\n"
        "\t\tconst r = await ask(x)\n"
        "\t\tif (r === '') continue // nothing\n"
        "\t\tout.push(r)\n"
        "\t}\n"
        "\t[out].forEach(show)\n"
        "}\n",
    )
    assert text == (
        "async function run(items: string[]) {\n"
        "\tconst out = ['é']\n"
        "\tconst checkpoint = new Checkpoint('a.ts:run', { items })\n"
        "\tfor (const x of items) { // here\n"
        "\t\tif (checkpoint.restore(x, out)) continue\n"
        "\t\tconst r = await ask(x)\n"
        "\t\tif (r === '') {\n"
        "\t\t\tcheckpoint.save(out)\n"
        "\t\t\tcontinue // nothing\n"
        "\t\t}\n"
        "\t\tout.push(r)\n"
        "\t\tcheckpoint.save(out)\n"
        "\t}\n"
        "\tcheckpoint.clear();\n"
        "\t[out].forEach(show)\n"
        "}\n"
    )
