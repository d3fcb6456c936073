"""Says why a run that fails or warns is no active finding."""

from dataclasses import replace
from functools import cached_property

from ax_audit.model import Place, Verdict
from ax_audit.options import IMPACTS, Options
from ax_audit.policy.judged import Case, Judged
from ax_audit.policy.places import Places
from ax_audit.policy.suppressions import suppress
from ax_audit.report import types
from ax_audit.report.listing import sentence, where


def _why_turned_off(verdict: Verdict, options: Options) -> str:
    if IMPACTS.index(verdict.impact) > IMPACTS.index(options.min_impact):
        return f"Its impact is {verdict.impact}, and `min-impact` is {options.min_impact}."
    if verdict.confidence != "high" and options.min_confidence == "high":
        return f"Its confidence is {verdict.confidence}, and `min-confidence` is high."
    return f"The config lists `{verdict.reason}` under `disable`."


class Excuses:
    def __init__(self, judged: Judged, options: Options, places: Places) -> None:
        self._judged, self._options, self._places = judged, options, places

    def of(self, case: Case) -> str:
        if case.turned_off:
            return _why_turned_off(case.verdict, self._options)
        if case.old:
            return f"It was already there at `{self._options.diff}`."
        return "The baseline accepts it." if case.baselined else self._comments.get(id(case.verdict), "")

    @cached_property
    def _comments(self) -> dict[int, str]:
        """The words of the comment that suppresses each verdict, found by trying each comment alone."""
        judged = self._judged
        words: dict[int, str] = {}
        for file in judged.project.files:
            # In the order of the source, so that a comment on the run wins over one for the file at its top.
            for comment in judged.analysis.comments.get(file.path, ()):
                cases = [replace(case, suppressed=False) for case in judged.cases if case.verdict.file == file.path]
                analysis = replace(judged.analysis, comments={file.path: (comment,)})
                project = replace(judged.project, files=[file])
                suppress(replace(judged, project=project, analysis=analysis, cases=cases), self._options)
                at = where(types.Place(**self._places.of(Place(file.path, comment.line))))
                reason = " ".join(comment.text.partition(",")[2].split())
                said = sentence(f"says: {reason}" if reason else "gives no reason")
                words |= {id(case.verdict): f"The comment at {at} {said}" for case in cases if case.suppressed}
        return words
