"""An unfinished thread would be continued, but the checkpointer keeps it in memory."""

from fake_model import FakeModel
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"finished invoice {number}")
    return number


def main():
    checkpointer = InMemorySaver()
    agent = create_agent(FakeModel(), tools=[read_invoice], checkpointer=checkpointer)
    config = {"configurable": {"thread_id": "march-invoices"}}
    if agent.get_state(config).tasks:
        result = agent.invoke(None, config, durability="sync")
    else:
        result = agent.invoke({"messages": [("user", "Add up invoices 1 to 8.")]}, config, durability="sync")
    print(result["messages"][-1].content)


if __name__ == "__main__":
    main()
