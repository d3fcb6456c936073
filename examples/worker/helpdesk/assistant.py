from helpdesk.llm import Model

BRIEF = {"role": "system", "content": "You support the customers of a web shop."}


class Assistant:
    def __init__(self):
        self.model = Model()

    def think(self, messages: list[dict]) -> str:
        return self.model.reply([BRIEF, *messages])

    def summarise(self, text: str) -> str:
        return self.think([{"role": "user", "content": f"Summarise in one line:\n{text}"}])

    def classify(self, text: str) -> str:
        return self.think([{"role": "user", "content": f"Is this about billing, delivery or returns?\n{text}"}])
