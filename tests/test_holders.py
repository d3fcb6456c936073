"""Of a set of values, `Holders` keeps those that can lead anywhere by a member, an element or a call."""

import pytest
from expectations import program_of

from ax_audit.database import Reachable
from ax_audit.resolve.holders import Holders, is_holder
from ax_audit.resolve.kinds import ELEMENT, ITEM, WIDEST, Data, Foreign, Instance, Parameter, Part

SOURCE = """\
def take(*values): ...

take({"run": take}, {"stop": take}, {**defaults}, [take], "text")
"""


class Bag:
    def __init__(self, **values):
        self.numbered = Reachable(lambda value: ([value], []))
        self.holders = Holders(self.numbered)
        self.values = values
        self.bits = self.numbered.bits(values.values())

    def names(self, bits):
        return {name for name, value in self.values.items() if bits & self.numbered.bit(value)}

    def own(self, step):
        return self.names(self.holders.own(self.bits, step))


@pytest.fixture(scope="module")
def site():
    return program_of({"app.py": SOURCE}).project.files["app.py"].module.sites[0]


@pytest.fixture(scope="module")
def literals(site):
    names = ("has_run", "has_stop", "spread", "list", "text")
    return {name: Data(expr, site.scope) for name, expr in zip(names, site.arguments, strict=True)}


@pytest.fixture
def bag(site, literals):
    holders = {name: value for name, value in literals.items() if name != "text"}
    return Bag(**holders, object=Instance(site.scope), given_run=Part("run", site.arguments[0], site.scope))


def test_text_holds_nothing(site, literals):
    assert [name for name, value in literals.items() if not is_holder(value)] == ["text"]
    assert is_holder(Instance(site.scope))


def test_a_member_is_sought_only_where_it_may_be(bag):
    assert bag.own("run") == {"has_run", "given_run", "spread", "object"}
    assert bag.own("other") == {"spread", "object"}


@pytest.mark.parametrize("step", [ITEM, ELEMENT])
def test_an_element_is_sought_in_every_collection(bag, step):
    assert bag.own(step) == set(bag.values)


def test_a_call_is_not_taken_of_a_list(bag, site):
    assert bag.own(site) == {"has_run", "has_stop", "spread", "object"}


def test_a_value_numbered_after_a_question_is_found_and_only_in_its_own_set(literals):
    bag = Bag(has_stop=literals["has_stop"])
    assert bag.own("run") == set()
    later = bag.numbered.bit(literals["has_run"])
    assert bag.holders.own(bag.bits | later, "run") == later
    assert bag.holders.own(bag.bits, "run") == 0


def test_a_librarys_value_is_kept_for_a_name_that_its_rules_mention():
    bag = Bag(client=Foreign("python", ("openai", "OpenAI")), other=Foreign("python", ("colorsys",)))
    known, has_others = bag.holders.foreign(bag.bits, "responses")
    assert (bag.names(known), has_others) == ({"client"}, True)
    assert bag.holders.foreign(known, "responses") == (known, False)
    assert bag.holders.foreign(bag.bits, "colour") == (0, True)
    assert bag.own("responses") == set()


def test_a_parameter_from_outside_is_told_from_a_member_of_one(site):
    bag = Bag(whole=Parameter(site.scope, "options"), member=Parameter(site.scope, "options", ("store",)))
    parts = bag.holders.parts(bag.bits)
    assert bag.names(parts) == {"member"}
    assert (bag.holders.has_outside(bag.bits), bag.holders.has_outside(parts)) == (True, False)


@pytest.mark.parametrize(("count", "is_data"), [(WIDEST, False), (WIDEST + 1, True)])
def test_many_collections_are_plain_data(site, count, is_data):
    bag = Bag(**{f"part{at}": Part(f"key{at}", site.arguments[0], site.scope) for at in range(count)})
    assert bag.holders.is_data(bag.bits) is is_data
