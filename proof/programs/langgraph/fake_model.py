"""Asks for the next invoice after those in the current turn, then answers with their sum."""

import time

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class FakeModel(BaseChatModel):
    @property
    def _llm_type(self):
        return "fake"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        time.sleep(0.3)
        turn = max(index for index, message in enumerate(messages) if message.type == "human")
        amounts = [int(message.content) for message in messages[turn:] if message.type == "tool"]
        if len(amounts) == 8:
            reply = AIMessage(f"total {sum(amounts)}")
        else:
            number = len(amounts) + 1
            reply = AIMessage("", tool_calls=[{"name": "read_invoice", "args": {"number": number}, "id": f"c{number}"}])
        return ChatResult(generations=[ChatGeneration(message=reply)])
