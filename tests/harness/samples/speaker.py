"""Holds one conversation on a real SDK, which checks every reply against its own types."""

import json
import os
import sys

import anthropic
import openai

STREAM = os.environ["STREAM"] == "True"
SCHEMA = {"type": "object", "properties": {"file": {"type": "string"}}, "required": ["file"]}
TOOL = {"name": "read", "description": "Read a file."}
GOAL = {"role": "user", "content": sys.argv[-1]}


def streamed(manager, final):
    with manager as stream:
        return getattr(stream, final)()


def chat():
    api = openai.OpenAI(_strict_response_validation=True).chat.completions
    history = [{"role": "system", "content": "Be careful."}, GOAL]
    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
    while True:
        asked = {"model": "mine", "messages": history, "tools": tools, "max_tokens": 2000}
        if STREAM:
            stream = api.stream(**asked, stream_options={"include_usage": True})
            response = streamed(stream, "get_final_completion")
        else:
            response = api.create(**asked)
        history.append(reply := response.choices[0].message)
        print(reply.content, response.usage.prompt_tokens, response.usage.completion_tokens)
        if not reply.tool_calls:
            return
        for call in reply.tool_calls:
            result = f"Text of {json.loads(call.function.arguments)['file']}"
            history.append({"role": "tool", "tool_call_id": call.id, "content": result})


def functions():
    api = openai.OpenAI(_strict_response_validation=True).chat.completions
    history = [GOAL]
    while True:
        declared = [
            {**TOOL, "name": "write", "parameters": {"properties": {"file": {}, "text": {}}}}
        ]
        reply = api.create(model="mine", messages=history, functions=declared).choices[0].message
        if not reply.function_call:
            return
        given = json.loads(reply.function_call.arguments)
        with open(given["file"], "w") as file:
            file.write(given["text"])
        history += [reply, {"role": "function", "name": "write", "content": "Saved"}]


def responses(by_id=False):
    api = openai.OpenAI(_strict_response_validation=True).responses
    asked = {"model": "mine", "instructions": "Be careful.", "max_output_tokens": 2000}
    asked |= {"input": [GOAL], "tools": [{"type": "function", **TOOL, "parameters": SCHEMA}]}
    while True:
        response = (
            streamed(api.stream(**asked), "get_final_response") if STREAM else api.create(**asked)
        )
        print(response.output_text, response.usage.input_tokens, response.usage.output_tokens)
        if not (calls := [item for item in response.output if item.type == "function_call"]):
            return
        if by_id:
            asked |= {"previous_response_id": response.id, "input": []}
        else:
            asked["input"] += response.output
        for call in calls:
            result = {
                "call_id": call.call_id,
                "output": f"Text of {json.loads(call.arguments)['file']}",
            }
            asked["input"].append({"type": "function_call_output", **result})


def responses_by_id():
    responses(by_id=True)


def messages():
    api = anthropic.Anthropic(_strict_response_validation=True).messages
    asked = {"model": "mine", "system": "Be careful.", "max_tokens": 2000, "messages": [GOAL]}
    asked["tools"] = [{**TOOL, "input_schema": SCHEMA}]
    while True:
        reply = (
            streamed(api.stream(**asked), "get_final_message") if STREAM else api.create(**asked)
        )
        text = "".join(block.text for block in reply.content if block.type == "text")
        print(text, reply.usage.input_tokens, reply.usage.output_tokens)
        if reply.stop_reason != "tool_use":
            return
        results = [
            {
                "type": "tool_result",
                "tool_use_id": use.id,
                "content": f"Text of {use.input['file']}",
            }
            for use in reply.content
            if use.type == "tool_use"
        ]
        asked["messages"] += [
            {"role": "assistant", "content": reply.content},
            {"role": "user", "content": results},
        ]


globals()[os.environ["CLIENT"]]()
