import OpenAI from "openai";
import { run, schemas } from "./fileTools";

const runner = new OpenAI().chat.completions.runTools({
  model: "gpt-4o-mini",
  stream: true,
  messages: [{ role: "user", content: process.argv[2] }],
  tools: schemas.map(([name, parameters]) => ({
    type: "function",
    function: { name, description: name, parameters, parse: JSON.parse, function: run[name] },
  })),
});
console.log(await runner.finalContent());
