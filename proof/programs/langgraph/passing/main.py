"""The checkpointer is a SQLite file, and an unfinished thread is continued with an input of None."""

import sqlite3

from fake_model import FakeModel
from langchain.agents import create_agent
from langgraph.checkpoint.sqlite import SqliteSaver


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"finished invoice {number}")
    return number


def main():
    checkpointer = SqliteSaver(sqlite3.connect("checkpoints.db", check_same_thread=False))
    agent = create_agent(FakeModel(), tools=[read_invoice], checkpointer=checkpointer)
    config = {"configurable": {"thread_id": "march-invoices"}}
    if agent.get_state(config).tasks:
        result = agent.invoke(None, config, durability="sync")
    else:
        result = agent.invoke({"messages": [("user", "Add up invoices 1 to 8.")]}, config, durability="sync")
    print(result["messages"][-1].content)


if __name__ == "__main__":
    main()
