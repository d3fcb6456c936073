"""The workflow is recovered, but the whole loop is one step, which is recorded only when it returns."""

from dbos import DBOS, SetWorkflowID
from fake_model import http_client
from openai import OpenAI

client = OpenAI(api_key="unused", http_client=http_client)


@DBOS.step()
def read_invoices(numbers: list[int]) -> list[int]:
    amounts = []
    for number in numbers:
        question = f"What is the amount of invoice {number}?"
        reply = client.chat.completions.create(model="fake", messages=[{"role": "user", "content": question}])
        print(f"finished invoice {number}")
        amounts.append(int(reply.choices[0].message.content))
    return amounts


@DBOS.workflow()
def add_up(numbers: list[int]) -> int:
    return sum(read_invoices(numbers))


if __name__ == "__main__":
    DBOS(config={"name": "invoices", "system_database_url": "sqlite:///dbos.sqlite", "enable_otlp": False})
    DBOS.launch()
    with SetWorkflowID("march-invoices"):
        handle = DBOS.start_workflow(add_up, list(range(1, 9)))
    print(f"total {handle.get_result()}")
    DBOS.destroy()
