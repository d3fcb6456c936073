"""Runs a tool loop and asks for JSON through each real client, streamed and not, and prints what came back."""

import json

import anthropic
import openai
from google import genai
from pydantic import BaseModel, Field

SCHEMA = {"type": "object", "properties": {"page": {"type": "integer"}}, "required": ["page"]}
ASK = {"role": "user", "content": "Read on."}


class Review(BaseModel):
    title: str
    stars: int = Field(ge=10, le=50)


def chat(stream):
    api, messages, pages = openai.OpenAI().chat.completions, [ASK], []

    def ask(**options):
        if not stream:
            return api.parse(model="m", **options).choices[0].message
        with api.stream(model="m", stream_options={"include_usage": True}, **options) as events:
            return events.get_final_completion().choices[0].message

    tools = [{"type": "function", "function": {"name": "read", "parameters": SCHEMA, "strict": True}}]
    while (reply := ask(messages=messages, tools=tools)).tool_calls:
        (call,) = reply.tool_calls
        pages.append(json.loads(call.function.arguments)["page"])
        messages += [reply, {"role": "tool", "tool_call_id": call.id, "content": "text"}]
    return pages, reply.content, ask(messages=[ASK], response_format=Review).parsed


def responses(stream):
    api, pages = openai.OpenAI().responses, []

    def ask(**options):
        if not stream:
            return api.parse(model="m", **options)
        with api.stream(model="m", **options) as events:
            return events.get_final_response()

    tools = [{"type": "function", "name": "read", "parameters": SCHEMA}]
    reply = ask(input="Read on.", tools=tools)
    while (call := reply.output[0]).type == "function_call":
        pages.append(json.loads(call.arguments)["page"])
        result = {"type": "function_call_output", "call_id": call.call_id, "output": "text"}
        reply = ask(input=[result], previous_response_id=reply.id, tools=tools)
    return pages, reply.output_text, ask(input="Review it.", text_format=Review).output_parsed


def messages(stream):
    api, history, pages = anthropic.Anthropic().messages, [ASK], []

    def ask(**options):
        if not stream:
            return api.parse(model="m", max_tokens=99, **options)
        with api.stream(model="m", max_tokens=99, **options) as events:
            return events.get_final_message()

    while (reply := ask(messages=history, tools=[{"name": "read", "input_schema": SCHEMA}])).stop_reason == "tool_use":
        (call,) = reply.content
        pages.append(call.input["page"])
        result = {"type": "tool_result", "tool_use_id": call.id, "content": "text"}
        history += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
    return pages, reply.content[0].text, ask(messages=[ASK], output_format=Review).parsed_output


def gemini(stream):
    client, pages = genai.Client(), []

    def read(page: int) -> str:
        """The client calls this by itself."""
        pages.append(page)
        return "text"

    def ask(**config):
        if not stream:
            return client.models.generate_content(model="m", contents="Read on.", config=config)
        return list(client.models.generate_content_stream(model="m", contents="Read on.", config=config))[-1]

    return pages, ask(tools=[read]).text, ask(response_mime_type="application/json", response_schema=Review).parsed


for api in (chat, responses, messages, gemini):
    for stream in (False, True):
        pages, text, review = api(stream)
        print(json.dumps({"api": api.__name__, "pages": pages, "text": text, "stars": review.stars}))
