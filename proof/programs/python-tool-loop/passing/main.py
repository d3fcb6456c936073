"""The conversation is saved after each whole round, and loaded again at the start."""

import json
import time
from pathlib import Path

from openai import OpenAI

PARAMETERS = {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}
TOOLS = [{"type": "function", "function": {"name": "read_invoice", "parameters": PARAMETERS}}]
client = OpenAI()


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


def run_tool(call) -> str:
    return str(read_invoice(**json.loads(call.function.arguments)))


def main(task: str):
    state = Path("march-invoices.json")
    messages = json.loads(state.read_text()) if state.exists() else [{"role": "user", "content": task}]
    while True:
        reply = client.chat.completions.create(model="gpt-5", messages=messages, tools=TOOLS).choices[0].message
        if not reply.tool_calls:
            break
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": run_tool(call)})
        # Save only now, when every tool call has its result.
        state.with_suffix(".tmp").write_text(json.dumps(messages))
        state.with_suffix(".tmp").replace(state)
    state.unlink(missing_ok=True)
    print("done:", reply.content)


if __name__ == "__main__":
    main("Add up the invoices.")
