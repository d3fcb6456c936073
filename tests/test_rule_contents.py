"""What a write is seen to hold, and which writes only set something up."""

import pytest
from snippets import Snippet

from ax_audit.effects.sources import Field, Source
from ax_audit.resolve.kinds import Parameter
from ax_audit.rule.own.contents import holds_result, is_seed, is_settings, is_upkeep, sources_of


@pytest.mark.parametrize(
    ("stored", "then", "is_default"),
    [
        ('"[]"', "return path.read_text()", True),
        ("json.dumps(EMPTY)", "return path.read_text()", True),
        ("text", "return path.read_text()", False),
        ("json.dumps(RESULTS)", "return path.read_text()", False),
        ('"done"', "return None", False),
        ('"done"', "else: print(path.read_text())", False),
    ],
)
def test_a_seed_is_a_constant_that_is_written_for_the_load_after_it(stored, then, is_default):
    snippet = Snippet(f"""
        EMPTY, RESULTS = [], []
        def note(text):
            RESULTS.append(text)
        def main(path, text):
            if not path.exists():
                path.write_text({stored})
            {then}
    """)
    assert is_seed(snippet.program, snippet.write) is is_default


def test_the_path_of_a_seed_may_be_a_field():
    snippet = Snippet("""
        class Store:
            def main(self):
                if not self.path.exists():
                    self.path.write_text("[]")
                return self.path.read_text()
    """)
    assert is_seed(snippet.program, snippet.write)


@pytest.mark.parametrize(
    ("path", "expected"),
    [('"app/config.json"', True), ('"job.lock"', True), ('"config/pages.json"', False), ("name", False)],
)
def test_settings_are_known_by_the_name_of_their_file(path, expected):
    assert is_settings(Snippet(f"def main(name, text):\n    Path({path}).write_text(text)\n").write) is expected


def parameters_stored(text):
    snippet = Snippet(text)
    sources = sources_of(snippet.program, snippet.write)
    return {each.what.name for each in sources if isinstance(each.what, Parameter)}


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        ("path.write_text(text)", {"text"}),
        ('Path("title.txt").write_text(title); path.write_text(text)', {"text"}),
        ("path.touch()", {"path"}),
    ],
)
def test_a_file_holds_what_it_is_given_and_an_empty_marker_its_name(lines, names):
    assert parameters_stored(f"def main(path: Path, title, text):\n    {lines}\n") == names


def test_a_commit_holds_what_was_put_into_its_rows():
    assert "text" in parameters_stored("""
        from sqlalchemy.orm import Session
        def main(session: Session, row, text):
            row.summary = text
            session.commit()
    """)


def test_an_object_that_is_handed_to_a_saver_is_stored_with_all_of_its_fields():
    snippet = Snippet("""
        class Book: pass
        def keep(value):
            Path("book.json").write_text(json.dumps(vars(value)))
        def main():
            keep(Book())
    """)
    assert Source(Field(snippet.function("Book"), "")) in sources_of(snippet.program, snippet.write)


@pytest.mark.parametrize(("added", "expected"), [("complete(title)", True), ("title", False)])
def test_a_stored_object_holds_the_results_that_its_own_methods_put_into_it(added, expected):
    book = """
        class Book:
            def __init__(self):
                self.pages = []
            def extend_by(self, page):
                self.pages.append(page)
    """
    text = f"""
        import pickle
        from book import Book
        def fill(book: Book, title):
            book.extend_by({added})
        def keep(value):
            Path("book.bin").write_bytes(pickle.dumps(value))
        def main():
            keep(Book())
    """
    snippet = Snippet(text, book=book)
    assert holds_result(snippet.program, snippet.write) is expected


@pytest.mark.parametrize(("stored", "expected"), [('Path("inbox.txt").read_text()[1:]', True), ("text", False)])
def test_upkeep_stores_only_what_its_helper_has_read(stored, expected):
    snippet = Snippet(f"""
        def tidy(text):
            Path("inbox.txt").write_text({stored})
        def main(text):
            tidy(text)
    """)
    assert is_upkeep(snippet.program, snippet.write, snippet.call("tidy")) is expected
    assert not is_upkeep(snippet.program, snippet.write, snippet.call("write_text"))
