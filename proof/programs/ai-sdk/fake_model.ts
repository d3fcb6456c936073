// Asks for the next invoice after those in the current turn, then answers with their sum.

import { setTimeout as sleep } from "node:timers/promises";
import { MockLanguageModelV4 } from "ai/test";

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

export const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    await sleep(300);
    const amounts = prompt
      .slice(prompt.findLastIndex((message) => message.role === "user"))
      .flatMap((message) => (message.role === "tool" ? message.content : []))
      .flatMap((part) => (part.type === "tool-result" && part.output.type === "json" ? [Number(part.output.value)] : []));
    if (amounts.length === 8) {
      const text = `total ${amounts.reduce((sum, amount) => sum + amount)}`;
      return { content: [{ type: "text", text }], finishReason: { unified: "stop", raw: "stop" }, usage, warnings: [] };
    }
    const number = amounts.length + 1;
    const input = JSON.stringify({ number });
    return {
      content: [{ type: "tool-call", toolCallId: `c${number}`, toolName: "readInvoice", input }],
      finishReason: { unified: "tool-calls", raw: "tool-calls" },
      usage,
      warnings: [],
    };
  },
});
