"""The checkpointer is a SQLite file, and an unfinished thread is continued with an input of None."""

import sqlite3
import time

from langchain.agents import create_agent
from langgraph.checkpoint.sqlite import SqliteSaver


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


def main(task: str):
    checkpointer = SqliteSaver(sqlite3.connect("checkpoints.db", check_same_thread=False))
    agent = create_agent("openai:gpt-5", tools=[read_invoice], checkpointer=checkpointer)
    config = {"configurable": {"thread_id": "march-invoices"}}
    if agent.get_state(config).tasks:
        result = agent.invoke(None, config, durability="sync")
    else:
        result = agent.invoke({"messages": [("user", task)]}, config, durability="sync")
    print("done:", result["messages"][-1].text)


if __name__ == "__main__":
    main("Add up the invoices.")
