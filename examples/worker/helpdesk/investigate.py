"""Searches the handbook until the assistant can answer a ticket."""

from helpdesk.assistant import Assistant

MAX_TURNS = 30
INSTRUCTIONS = "Write one term to look up in the handbook, or ANSWER: and your answer."


def investigate(ticket: str, handbook: dict[str, str]) -> str | None:
    assistant = Assistant()
    messages = [{"role": "user", "content": f"{INSTRUCTIONS}\n{ticket}"}]
    for _ in range(MAX_TURNS):
        reply = assistant.think(messages)
        if reply.startswith("ANSWER:"):
            return reply.removeprefix("ANSWER:")
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": handbook.get(reply, "No such page.")})
    return None
