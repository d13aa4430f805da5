import Anthropic from "@anthropic-ai/sdk";
import { run, schemas } from "./fileTools";

const client = new Anthropic();
const tools = schemas.map(([name, input_schema]) => ({ name, input_schema }));
const messages: Anthropic.MessageParam[] = [{ role: "user", content: process.argv[2] }];
for (;;) {
  const asked = { model: "claude-haiku-4-5", max_tokens: 4096, tools, messages };
  const reply = await client.messages.stream(asked).finalMessage();
  if (reply.stop_reason !== "tool_use") break;
  const results = reply.content
    .filter((block) => block.type === "tool_use")
    .map((use) => ({
      type: "tool_result" as const,
      tool_use_id: use.id,
      content: run[use.name](use.input),
    }));
  messages.push({ role: "assistant", content: reply.content }, { role: "user", content: results });
}
