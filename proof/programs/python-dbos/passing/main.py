"""The workflow calls a step on each pass, so each answer is recorded."""

from dbos import DBOS, SetWorkflowID
from openai import OpenAI

client = OpenAI()


@DBOS.step()
def check_invoice(number: int) -> str:
    return client.responses.create(model="gpt-5", input=f"Check invoice {number}.").output_text


@DBOS.workflow()
def check_invoices(numbers: list[int]) -> list[str]:
    return [check_invoice(number) for number in numbers]


if __name__ == "__main__":
    DBOS(config={"name": "invoices", "system_database_url": "sqlite:///dbos.sqlite", "enable_otlp": False})
    DBOS.launch()
    with SetWorkflowID("march-invoices"):
        handle = DBOS.start_workflow(check_invoices, list(range(1, 10)))
    print("done:", *handle.get_result())
    DBOS.destroy()
