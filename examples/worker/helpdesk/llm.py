from openai import OpenAI


class Model:
    def __init__(self, name: str = "gpt-5"):
        self.name = name
        self.client = OpenAI()

    def reply(self, messages: list[dict]) -> str:
        response = self.client.chat.completions.create(model=self.name, messages=messages)
        return response.choices[0].message.content
