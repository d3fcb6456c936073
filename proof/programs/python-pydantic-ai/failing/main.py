"""The messages are only in memory."""

import asyncio
import time

from pydantic_ai import Agent


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


async def main(task: str):
    agent = Agent("openai:gpt-5", tools=[read_invoice])
    result = await agent.run(task)
    print("done:", result.output)


if __name__ == "__main__":
    asyncio.run(main("Add up the invoices."))
