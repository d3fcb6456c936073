"""The SDK writes a transcript, but nothing continues from it."""

import asyncio

from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, create_sdk_mcp_server, query, tool


@tool("read_invoice", "Return the amount of an invoice.", {"number": int})
async def read_invoice(arguments):
    print(f"reading invoice {arguments['number']}")
    await asyncio.sleep(0.3)
    return {"content": [{"type": "text", "text": str(arguments["number"])}]}


async def main(task: str):
    servers = {"books": create_sdk_mcp_server("books", tools=[read_invoice])}
    options = ClaudeAgentOptions(tools=[], mcp_servers=servers, allowed_tools=["mcp__books"])
    async for message in query(prompt=task, options=options):
        if isinstance(message, ResultMessage):
            print("done:", message.result)


if __name__ == "__main__":
    asyncio.run(main("Add up the invoices."))
