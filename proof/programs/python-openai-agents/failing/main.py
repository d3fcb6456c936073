"""A session with no path is in memory, so a restart finds no history."""

import asyncio
import time

from agents import Agent, Runner, SQLiteSession, function_tool


@function_tool
def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


async def main(task: str):
    agent = Agent(name="Bookkeeper", instructions="Keep the books.", tools=[read_invoice])
    session = SQLiteSession("march-invoices")
    request = [] if await session.get_items() else task
    result = await Runner.run(agent, request, session=session, max_turns=20)
    print("done:", result.final_output)


if __name__ == "__main__":
    asyncio.run(main("Add up the invoices."))
