"""Which calls belong to which part of a run, and what its values and conditions are made from."""

from textwrap import dedent

from expectations import FIXTURES, program_of

from ax_audit.resolve.origins import Frame
from ax_audit.rule.frameworks.engines import Engines
from ax_audit.rule.judge import Judge
from ax_audit.rule.own.between import between
from ax_audit.rule.own.transports import model_calls, not_replayed
from ax_audit.rule.own.written import judge_written
from ax_audit.rule.warnings import resumes_cancelled
from ax_audit.rule.warnings.ingredients import ingredients, labels_among
from ax_audit.rule.warnings.passing import Passing
from ax_audit.rule.warnings.statuses import selection_of

MODEL = """\
import asyncio
import sqlite3
from pathlib import Path

from openai import OpenAI

def complete(prompt):
    return OpenAI().responses.create(model="m", input=prompt).output_text
"""


class Source:
    """A project of one file."""

    def __init__(self, text, start=MODEL, path="a.py"):
        self.program = program_of({path: start + dedent(text)})
        self.module = self.program.project.files[path].module
        self.program.calls.link(self.module)

    def function(self, name):
        (found,) = [each for each in self.module.scopes if each.name == name]
        return found

    def call(self, name):
        (found,) = [each for each in self.module.sites if each.name == name]
        return found

    def run(self, name="job"):
        (found,) = Judge(self.program).runs.of(self.function(name))
        return found

    def between(self):
        return names(between(self.program, self.run()))

    def selection(self, *functions):
        """What the argument of `select` lets through."""
        site = self.call("select")
        terms = [(site.arguments[0], Frame(site.scope), False)]
        return selection_of(self.program, terms, {site.scope, *map(self.function, functions)})


def names(sites):
    return {site.name for site in sites}


def test_the_calls_before_and_after_a_sequence_are_not_between_its_steps():
    source = Source("""
        def job(topic):
            before()
            plan = complete(topic)
            meanwhile()
            text = complete(complete(plan))
            after(text)
    """)
    assert source.between() == {"complete", "meanwhile"}


def test_a_step_on_the_way_out_of_a_loop_is_not_between_its_steps():
    source = Source("""
        def conclude(text):
            return complete(text)

        def job(pages, texts):
            for page in pages:
                texts.append(complete(page))
                if page.is_last:
                    wind_up()
                    return conclude(texts)
    """)
    assert source.between() == {"complete", "append"}


def test_a_loop_that_waits_for_the_next_of_a_fan_outs_results_is_between_its_steps():
    source = Source("""
        async def translate(page):
            return complete(page)

        async def job(pages):
            tasks = [asyncio.create_task(translate(page)) for page in pages]
            while True:
                done, tasks = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                keep(done)
                if not tasks:
                    break
            after()
    """)
    assert source.between() & {"keep", "after"} == {"keep"}


def test_a_loop_over_what_is_yielded_only_after_the_run_is_not_between_its_steps():
    source = Source("""
        def job(pages):
            texts = []
            for page in pages:
                texts.append(complete(page))
            yield texts

        def main(pages):
            for texts in job(pages):
                keep(texts)
    """)
    assert source.between() == {"complete", "append"}


def test_only_the_loops_over_a_generator_itself_are_between_its_steps():
    source = Source("""
        def job(pages):
            for page in pages:
                yield complete(page)

        def collect(pages, texts, readers):
            for text in texts:
                earlier(text)
            texts = job(pages)
            for text in texts:
                keep(text)
            for reader in readers:
                notify(reader)
            return readers

        def main(pages):
            for reader in collect(pages, [], []):
                thank(reader)
    """)
    assert source.between() == {"complete", "keep"}


def test_the_calls_beside_one_in_a_loop_are_the_loops_and_those_beside_an_earlier_one_the_functions():
    source = Source("""
        def job(pages):
            before()
            for page in pages:
                keep(complete(page))
            after()
    """)
    run = source.run()
    passing = Passing(source.program, run, judge_written(source.program, run))
    assert names(passing.sites_beside(source.call("keep"))) == {"complete"}
    assert names(passing.sites_beside(source.call("before"))) == {"complete", "keep", "after"}


def test_a_graph_ends_in_the_model_calls_of_its_nodes():
    source = Source("""
        from langgraph.graph import StateGraph

        def draft(state):
            return complete(state)

        def job(topic):
            graph = StateGraph(dict)
            graph.add_node("draft", draft)
            return graph.compile().invoke(topic)
    """)
    for is_near in (False, True):
        assert model_calls(source.program, [source.call("invoke")], is_near) == [source.call("create")]


def test_a_cache_misses_only_the_steps_on_another_client():
    source = Source((FIXTURES / "core/transports/inner_run_on_another_client.py").read_text(), start="")
    run = source.run()
    assert names(not_replayed(source.program, run, run.steps)) == {"locally", "chat"}


def test_the_functions_and_methods_of_a_workflow_file_are_replayed_and_its_top_level_is_not():
    text = """
        import { sleep } from "@temporalio/workflow";

        export async function pause() { await sleep(1); }
        export class Timer { async wait() { await sleep(1); } }
    """
    source = Source(text, start="", path="a.ts")
    around = Engines(source.program).around
    for function in map(source.function, ("pause", "wait")):
        assert around(function).function is function
    assert around(source.module.top) is None


def test_a_loop_that_comments_on_a_job_until_it_ends_restarts_nothing():
    source = Source("""
        db = sqlite3.connect("builds.db", isolation_level=None)

        def job(build, notes):
            while db.execute("SELECT 1 FROM builds WHERE id = ? AND status IN ('running', 'cancelling')", (build,)):
                notes.append(complete(notes))
                db.execute("UPDATE builds SET note = ? WHERE id = ?", (notes[-1], build))
    """)
    assert resumes_cancelled(source.program, source.run()) is None


def test_a_value_is_made_from_what_calls_are_given_but_not_from_a_prompt_or_a_path():
    source = Source("""
        def job():
            keep(str("given"), complete("prompt"), Path("path").read_text())
    """)
    site = source.call("keep")
    assert set(labels_among(ingredients(source.program, site.arguments, Frame(site.scope)))) == {"given"}


def test_a_selection_is_followed_only_into_the_functions_that_are_named():
    source = Source("""
        def statuses():
            return ["running"]

        select(statuses())
    """)
    assert source.selection().values == set()
    assert source.selection("statuses").values == {"running"}


def test_a_callback_that_takes_a_step_is_no_part_of_a_selection():
    source = Source("""
        def job(runs):
            waiting = filter(lambda run: run.status == "running", runs)
            select(map(lambda run: (complete(run), "done"), waiting))
    """)
    assert source.selection().values == {"running"}


def test_a_method_of_the_project_selects_by_what_it_returns_and_not_by_its_object():
    source = Source("""
        class Runs:
            def __init__(self, title):
                self.title = title

            def statuses(self):
                return ["running"]

        def job():
            select(Runs("cancelled").statuses())
    """)
    assert source.selection("statuses").values == {"running"}
