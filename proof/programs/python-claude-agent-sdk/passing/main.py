"""The session's id is saved from the first message, and passed back as `resume`."""

import asyncio
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, SystemMessage, create_sdk_mcp_server, query, tool


@tool("read_invoice", "Return the amount of an invoice.", {"number": int})
async def read_invoice(arguments):
    print(f"reading invoice {arguments['number']}")
    await asyncio.sleep(0.3)
    return {"content": [{"type": "text", "text": str(arguments["number"])}]}


async def main(task: str):
    servers = {"books": create_sdk_mcp_server("books", tools=[read_invoice])}
    state = Path("march-invoices.session")
    session_id = state.read_text() if state.exists() else None
    options = ClaudeAgentOptions(resume=session_id, tools=[], mcp_servers=servers, allowed_tools=["mcp__books"])
    async for message in query(prompt="Continue." if session_id else task, options=options):
        if isinstance(message, SystemMessage) and message.subtype == "init":
            state.with_suffix(".tmp").write_text(message.data["session_id"])
            state.with_suffix(".tmp").replace(state)
        if isinstance(message, ResultMessage):
            print("done:", message.result)
    state.unlink()


if __name__ == "__main__":
    asyncio.run(main("Add up the invoices."))
