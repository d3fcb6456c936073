"""A run with history would be continued, but a SQLiteSession with no path is in memory."""

import asyncio

from agents import Agent, Runner, SQLiteSession, function_tool, set_tracing_disabled
from fake_model import FakeModel

set_tracing_disabled(True)


@function_tool
def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"finished invoice {number}")
    return number


async def main():
    agent = Agent(name="Bookkeeper", instructions="Keep the books.", model=FakeModel(), tools=[read_invoice])
    session = SQLiteSession("march-invoices")
    request = [] if await session.get_items() else "Add up invoices 1 to 8."
    result = await Runner.run(agent, request, session=session, max_turns=20)
    print(result.final_output)


if __name__ == "__main__":
    asyncio.run(main())
