"""The workflow calls a step on each pass, so each answer is recorded."""

from dbos import DBOS, SetWorkflowID
from fake_model import http_client
from openai import OpenAI

client = OpenAI(api_key="unused", http_client=http_client)


@DBOS.step()
def read_invoice(number: int) -> int:
    question = f"What is the amount of invoice {number}?"
    reply = client.chat.completions.create(model="fake", messages=[{"role": "user", "content": question}])
    print(f"finished invoice {number}")
    return int(reply.choices[0].message.content)


@DBOS.workflow()
def add_up(numbers: list[int]) -> int:
    total = 0
    for number in numbers:
        total += read_invoice(number)
    return total


if __name__ == "__main__":
    DBOS(config={"name": "invoices", "system_database_url": "sqlite:///dbos.sqlite", "enable_otlp": False})
    DBOS.launch()
    with SetWorkflowID("march-invoices"):
        handle = DBOS.start_workflow(add_up, list(range(1, 9)))
    print(f"total {handle.get_result()}")
    DBOS.destroy()
