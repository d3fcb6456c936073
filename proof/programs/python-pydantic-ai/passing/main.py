"""The messages are saved before each model request, and passed back with no prompt."""

import asyncio
import time
from pathlib import Path

from pydantic_ai import Agent, ModelMessagesTypeAdapter


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


async def main(task: str):
    agent = Agent("openai:gpt-5", tools=[read_invoice])
    state = Path("march-invoices.json")
    history = ModelMessagesTypeAdapter.validate_json(state.read_bytes()) if state.exists() else None
    async with agent.iter(None if history else task, message_history=history) as run:
        async for node in run:
            if Agent.is_model_request_node(node):
                # The tools' results are in `node.request`, and not yet among the run's messages.
                messages = [*run.all_messages(), node.request]
                state.with_suffix(".tmp").write_bytes(ModelMessagesTypeAdapter.dump_json(messages))
                state.with_suffix(".tmp").replace(state)
    state.unlink()
    print("done:", run.result.output)


if __name__ == "__main__":
    asyncio.run(main("Add up the invoices."))
