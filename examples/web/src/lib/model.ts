import Anthropic from "@anthropic-ai/sdk";

const client = new Anthropic();

export async function complete(content: string): Promise<string> {
  const message = await client.messages.create({
    model: "claude-sonnet-4-5",
    max_tokens: 2048,
    messages: [{ role: "user", content }],
  });
  return message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
}
