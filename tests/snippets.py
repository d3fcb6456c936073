"""A few lines of code beside a model and some imports, to ask the parts of the rule about."""

from textwrap import dedent

from expectations import program_of

from ax_audit.effects.keys import text_of
from ax_audit.runs.loops import loops_in

HEADS = {
    "py": """\
import json, os, sqlite3, threading, uuid
from pathlib import Path
from openai import OpenAI
client = OpenAI()
def complete(prompt): return client.responses.create(model="m", input=prompt).output_text
""",
    "ts": """\
import fs from "node:fs";
import OpenAI from "openai";
async function complete(input) { return (await new OpenAI().responses.create({ model: "m", input })).output_text }
""",
}


class Snippet:
    """`others` are further modules, by name. The run, if there is one, is the loop in the function `main`."""

    def __init__(self, text, suffix="py", **others):
        texts = {f"{name}.{suffix}": dedent(each) for name, each in others.items()}
        self.program = program_of({f"job.{suffix}": HEADS[suffix] + dedent(text), **texts})
        self.module = self.program.project.files[f"job.{suffix}"].module
        self.program.calls.link(self.module)

    def function(self, name="main"):
        return next(each for each in self.module.scopes if each.name == name)

    def call(self, name):
        """The last call of that name."""
        return [each for each in self.module.sites if each.name == name][-1]

    @property
    def run(self):
        (found,) = loops_in(self.program, self.function())
        return found

    @property
    def write(self):
        """The last write that `main` makes."""
        return [each.touch for each in self.program.writes.under(self.function().sites)][-1]


def paths(touches):
    return sorted({text_of(key) for each in touches for key in each.keys})
