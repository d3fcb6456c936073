"""The checkpointer is a SQLite file, and an unfinished thread is continued with an input of None."""

import sqlite3
import time

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


model = ChatOpenAI(model="gpt-5").bind_tools([read_invoice])


def think(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


def main(task: str):
    builder = StateGraph(MessagesState)
    builder.add_node("think", think)
    builder.add_node("tools", ToolNode([read_invoice]))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", tools_condition)
    builder.add_edge("tools", "think")
    checkpointer = SqliteSaver(sqlite3.connect("checkpoints.db", check_same_thread=False))
    graph = builder.compile(checkpointer=checkpointer)
    config = {"configurable": {"thread_id": "march-invoices"}}
    if graph.get_state(config).tasks:
        result = graph.invoke(None, config, durability="sync")
    else:
        result = graph.invoke({"messages": [("user", task)]}, config, durability="sync")
    print("done:", result["messages"][-1].text)


if __name__ == "__main__":
    main("Add up the invoices.")
