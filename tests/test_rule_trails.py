"""Where the content of a store may end up, and which stores are followed there."""

import pytest
from snippets import Snippet, paths

from ax_audit.rule.own.between import between
from ax_audit.rule.own.deciders import Role
from ax_audit.rule.own.leads import Leads
from ax_audit.rule.own.pairs import Pairs
from ax_audit.rule.own.trails import is_given_reply, reads_in, trail_of

READ = 'Path("saved.txt").read_text()'


def trail_in(snippet, with_tests=False):
    return trail_of(snippet.program, (snippet.call("read_text"),), snippet.call("use").scope, with_tests)


def is_used(text, with_tests=False):
    """Whether what is read reaches the call of `use`."""
    snippet = Snippet(text.replace("READ", READ))
    use = snippet.call("use")
    return trail_in(snippet, with_tests).holds(use.scope, *use.arguments)


@pytest.mark.parametrize(("with_tests", "is_held"), [(True, True), (False, False)])
def test_a_list_that_is_filtered_by_a_value_holds_it_only_where_tests_count(with_tests, is_held):
    text = """
        def main(pages):
            done = READ
            left = [page for page in pages if page not in done]
            use(left)
    """
    assert is_used(text, with_tests) is is_held


@pytest.mark.parametrize(
    ("used", "is_held"),
    [("copy.history", True), ("copy.signal", False), ("str(copy.history)", True), ("str(copy.signal)", False)],
)
def test_the_members_of_a_record_stay_apart_in_a_copy(used, is_held):
    text = f"""
        def main(signal):
            options = {{"history": READ, "signal": signal}}
            copy = options
            use({used})
    """
    assert is_used(text) is is_held


@pytest.mark.parametrize(("first", "second", "is_held"), [("READ", '""', False), ('""', "READ", True)])
def test_a_variable_holds_what_it_was_given_last(first, second, is_held):
    assert is_used(f"def main():\n    text = {first}\n    text = {second}\n    use(text)\n") is is_held


def test_an_imported_module_is_not_filled_by_what_is_put_into_it():
    assert not is_used('def main():\n    os.environ["LAST"] = READ\n    use(os.environ["HOME"])\n')


@pytest.mark.parametrize(
    ("restore", "is_held"),
    [
        ("self.turns = READ", True),
        ("self.title = READ", False),
        ("setattr(self, name, READ)", True),
        ("setattr(view, name, READ)", False),
    ],
)
@pytest.mark.parametrize("used", ["self.turns", "turns"])
def test_a_field_holds_what_another_method_puts_into_it(restore, used, is_held):
    text = f"""
        class Talk:
            def restore(self, view, name):
                {restore}
            def go_on(self):
                turns = self.turns
                use({used})
    """
    assert is_used(text) is is_held


def test_a_field_holds_what_is_put_into_it_from_outside():
    assert is_used("""
        class Talk:
            def go_on(self):
                use(self.turns)
        def restore(talk: Talk):
            talk.turns = READ
    """)


@pytest.mark.parametrize(
    ("body", "is_held"),
    [("return text.strip()", True), ("return 1", False), ("raise ValueError(text)", False)],
)
def test_a_helper_gives_it_back_only_by_returning_it(body, is_held):
    assert is_used(f"def helper(text):\n    {body}\ndef main():\n    use(helper(READ))\n") is is_held


def test_the_answer_of_a_step_is_something_new():
    assert not is_used("""
        def greet():
            return complete("Hello"), READ
        def main():
            use(greet())
    """)


def test_a_trail_enters_a_function_with_steps_that_leads_to_its_goal():
    assert is_used("""
        def go_on(turns):
            use(turns)
            complete(turns)
        def main():
            go_on(READ)
    """)


@pytest.mark.parametrize(
    ("used", "is_held"),
    [("Index(READ).size()", True), ("Index(None).size(READ)", False)],
)
def test_an_object_that_is_made_from_it_gives_it_by_any_method(used, is_held):
    text = f"""
        class Index:
            def __init__(self, text): pass
            def size(self, unit=None): return 1
        def main():
            use({used})
    """
    assert is_used(text) is is_held


@pytest.mark.parametrize(("method", "is_held"), [("__iter__", True), ("export", False)])
def test_an_object_stands_for_the_methods_that_are_called_without_being_named(method, is_held):
    text = f"""
        class Journal:
            def {method}(self):
                return iter(READ)
        def main():
            use(Journal())
    """
    assert is_used(text) is is_held


def test_a_trail_leaves_the_program_only_by_a_route():
    snippet = Snippet(f"""
        def load():
            return {READ}
        def unused():
            return load()
        @app.get("/talk")
        def show():
            return load()
        def main():
            use()
    """)
    assert [each.name for each in trail_in(snippet).exits] == ["show"]


def test_a_shared_helper_has_one_read_for_each_call():
    snippet = Snippet("""
        def load(path): return Path(path).read_text()
        def main():
            load("outline.txt")
            load("draft.txt")
    """)
    assert [paths([each]) for each in reads_in(snippet.program, snippet.module)] == [["outline.txt"], ["draft.txt"]]


@pytest.mark.parametrize(
    ("lines", "is_given"),
    [
        ("keep(reply)", True),
        ("keep(reply); keep(topic)", True),
        ("show(reply); keep(topic)", False),
    ],
)
def test_a_callee_is_given_a_reply_if_any_call_of_it_is(lines, is_given):
    snippet = Snippet(f"def main(topic):\n    reply = complete(topic)\n    {lines}\n")
    assert is_given_reply(snippet.program, snippet.call("keep")) is is_given


def leads_of(text):
    snippet = Snippet(text)
    program, run = snippet.program, snippet.run
    return Leads(program, run, Pairs(program, run, list(program.writes.under(between(program, run)))))


def loop(read, write):
    return f"""
        db = sqlite3.connect("book.db")
        def main(pages, target):
            for page in pages:
                print({read})
                text = complete(page)
                {write}
    """


@pytest.mark.parametrize(
    ("read", "write", "count"),
    [
        (READ, 'Path("saved.txt").write_text(text)', 1),
        ("Path(target).read_text()", "Path(target).write_text(text)", 0),
        ('db.execute("SELECT * FROM pages")', 'db.execute("INSERT INTO pages VALUES (?)", (text,))', 1),
        ('db.execute("SELECT * FROM settings")', 'db.execute("INSERT INTO settings VALUES (?)", (text,))', 0),
    ],
)
def test_only_the_reads_of_a_named_store_of_work_are_followed(read, write, count):
    assert len(leads_of(loop(read, write)).reads) == count


@pytest.mark.parametrize(
    ("read", "write", "count"),
    [
        ('Path(f"out/{page}.txt").exists()', 'Path(f"out/{page}.txt").write_text(text)', 1),
        ('Path("out").exists()', 'Path(f"out/{page}.txt").write_text(text)', 0),
        ('Path(f"out/{page}.txt").exists()', 'Path(f"out/{page}.txt").write_text("busy")', 0),
        ('os.listdir("out")', 'Path(f"out/{page}.txt").write_text(text)', 1),
        ('os.listdir("out")', 'Path(f"out/{uuid.uuid4()}.txt").write_text(text)', 0),
    ],
)
def test_a_lead_is_a_read_of_a_result_that_a_restart_can_find(read, write, count):
    assert len(leads_of(loop(read, write)).pairs(Role.TEST)) == count


@pytest.mark.parametrize(("step", "count"), [("Provider().send", 1), ("Agent().answer", 0)])
def test_what_is_stored_deep_inside_a_step_is_no_lead(step, count):
    text = f"""
        class Provider:
            def send(self, page):
                Path("saved.txt").write_text(complete(page))
        class Agent:
            def answer(self, page):
                Provider().send(page)
        def main(pages):
            print({READ})
            for page in pages:
                {step}(page)
    """
    assert len(leads_of(text).pairs(Role.TEST)) == count
