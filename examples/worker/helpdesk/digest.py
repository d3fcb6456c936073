"""Writes the nightly digest of the day's tickets."""

from pathlib import Path

from helpdesk.assistant import Assistant


def write_digest(day: str, tickets: list[str]) -> None:
    assistant = Assistant()
    summaries = []
    for ticket in tickets:
        summaries.append(assistant.summarise(ticket))
    Path(f"digests/{day}.md").write_text("\n".join(summaries))
