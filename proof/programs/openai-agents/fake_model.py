"""Asks for the next invoice after those in the current turn, then answers with their sum."""

import asyncio
import json

from agents import Model, ModelResponse, Usage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText


class FakeModel(Model):
    async def get_response(self, system_instructions, input, *args, **kwargs):
        await asyncio.sleep(0.3)
        turn = max(index for index, item in enumerate(input) if item.get("role") == "user")
        amounts = [int(item["output"]) for item in input[turn:] if item.get("type") == "function_call_output"]
        if len(amounts) == 8:
            text = ResponseOutputText(type="output_text", text=f"total {sum(amounts)}", annotations=[])
            reply = ResponseOutputMessage(type="message", id="m", role="assistant", status="completed", content=[text])
        else:
            number = len(amounts) + 1
            reply = ResponseFunctionToolCall(
                type="function_call",
                call_id=f"c{number}",
                name="read_invoice",
                arguments=json.dumps({"number": number}),
            )
        return ModelResponse(output=[reply], usage=Usage(), response_id=None)

    def stream_response(self, *args, **kwargs):
        raise NotImplementedError("the programs do not stream")
