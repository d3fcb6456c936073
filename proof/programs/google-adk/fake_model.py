"""Asks for the next invoice after those in the current turn, then answers with their sum."""

import asyncio

from google.adk.models import BaseLlm, LlmResponse
from google.genai import types


class FakeModel(BaseLlm):
    model: str = "fake"

    async def generate_content_async(self, llm_request, stream=False):
        await asyncio.sleep(0.3)
        parts = [part for content in llm_request.contents for part in content.parts]
        turn = max(index for index, part in enumerate(parts) if part.text)
        amounts = [part.function_response.response["amount"] for part in parts[turn:] if part.function_response]
        if len(amounts) == 8:
            reply = types.Part(text=f"total {sum(amounts)}")
        else:
            reply = types.Part.from_function_call(name="read_invoice", args={"number": len(amounts) + 1})
        yield LlmResponse(
            content=types.Content(role="model", parts=[reply]),
            usage_metadata=types.GenerateContentResponseUsageMetadata(prompt_token_count=1, candidates_token_count=1),
        )
