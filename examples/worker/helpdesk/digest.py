"""Writes the nightly digest of the day's tickets."""

from pathlib import Path

from helpdesk.assistant import Assistant


def write_digest(day: str, tickets: list[str]) -> None:
    assistant = Assistant()
    summaries = []
    for ticket in tickets:
        summaries.append(assistant.summarise(ticket))
    Path(f"digest-{day}.md").write_text("\n".join(summaries))


if __name__ == "__main__":
    write_digest("monday", [f"Order {number} has not come." for number in range(1, 9)])
