// Runs a tool loop and asks for JSON through each real client, streamed and not, and prints what came back.

import { openai } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText, isStepCount, Output, streamText } from "ai";
import OpenAI from "openai";
import { z } from "zod";

const Page = z.object({ page: z.int() });
const Review = z.object({ title: z.string(), stars: z.int().min(10).max(50) });
const [parameters, schema] = [Page, Review].map((each) => z.toJSONSchema(each));
const ASK = { role: "user", content: "Read on." };

async function chat(stream, pages) {
  const api = new OpenAI().chat.completions;
  const ask = async (body) => (await (stream ? api.stream(body).finalChatCompletion() : api.create(body))).choices[0].message;
  const body = { model: "m", messages: [ASK], tools: [{ type: "function", function: { name: "read", parameters } }] };
  let reply;
  while ((reply = await ask(body)).tool_calls?.length) {
    const [call] = reply.tool_calls;
    pages.push(JSON.parse(call.function.arguments).page);
    body.messages.push(reply, { role: "tool", tool_call_id: call.id, content: "text" });
  }
  const response_format = { type: "json_schema", json_schema: { name: "review", schema } };
  return [reply.content, (await ask({ model: "m", messages: [ASK], response_format })).content];
}

async function responses(stream, pages) {
  const api = new OpenAI().responses;
  const ask = async (body) => (await (stream ? api.stream(body).finalResponse() : api.create(body))).output[0];
  const body = { model: "m", input: [ASK], tools: [{ type: "function", name: "read", parameters }] };
  let item;
  while ((item = await ask(body)).type === "function_call") {
    pages.push(JSON.parse(item.arguments).page);
    body.input.push(item, { type: "function_call_output", call_id: item.call_id, output: "text" });
  }
  const review = await ask({ model: "m", input: "Review it.", text: { format: { type: "json_schema", name: "review", schema } } });
  return [item.content[0].text, review.content[0].text];
}

async function messages(stream, pages) {
  const api = new Anthropic().messages;
  const ask = async (body) => (await (stream ? api.stream(body).finalMessage() : api.create(body))).content[0];
  const head = { model: "m", max_tokens: 99 };
  const body = { ...head, messages: [ASK], tools: [{ name: "read", input_schema: parameters }] };
  let block;
  while ((block = await ask(body)).type === "tool_use") {
    pages.push(block.input.page);
    const result = { type: "tool_result", tool_use_id: block.id, content: "text" };
    body.messages.push({ role: "assistant", content: [block] }, { role: "user", content: [result] });
  }
  const review = await ask({ ...head, messages: [ASK], output_config: { format: { type: "json_schema", schema } } });
  return [block.text, review.text];
}

async function gemini(stream, pages) {
  const { models } = new GoogleGenAI({});
  const ask = async (body) => (stream ? (await Array.fromAsync(await models.generateContentStream(body))).at(-1) : models.generateContent(body));
  const contents = [{ role: "user", parts: [{ text: "Read on." }] }];
  const tools = [{ functionDeclarations: [{ name: "read", parametersJsonSchema: parameters }] }];
  let reply;
  while ((reply = await ask({ model: "m", contents, config: { tools } })).functionCalls) {
    pages.push(reply.functionCalls[0].args.page);
    contents.push(reply.candidates[0].content, { role: "user", parts: [{ functionResponse: { name: "read", response: {} } }] });
  }
  const config = { responseMimeType: "application/json", responseJsonSchema: schema };
  return [reply.text, (await ask({ model: "m", contents: "Review it.", config })).text];
}

const aiSdk = (model) => async (stream, pages) => {
  const ask = async (options) => (await (stream ? streamText : generateText)({ model, prompt: "Read on.", ...options })).text;
  const read = { inputSchema: Page, execute: async ({ page }) => pages.push(page) };
  return [await ask({ tools: { read }, stopWhen: isStepCount(9) }), await ask({ output: Output.object({ schema: Review }) })];
};

const apis = { chat, responses, messages, gemini, aiChat: aiSdk(openai.chat("m")), aiResponses: aiSdk(openai("m")) };
for (const [api, run] of Object.entries(apis)) {
  for (const stream of [false, true]) {
    const pages = [];
    const [text, review] = await run(stream, pages);
    console.log(JSON.stringify({ api, pages, text, stars: Review.parse(JSON.parse(review)).stars }));
  }
}
