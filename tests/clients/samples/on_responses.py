import json
import sys

from file_tools import SCHEMAS, TOOLS
from openai import OpenAI

client = OpenAI()
tools = [{"type": "function", "name": name, "parameters": shape} for name, shape in SCHEMAS.items()]
response = client.responses.create(model="gpt-5-mini", input=sys.argv[1], tools=tools)
while calls := [item for item in response.output if item.type == "function_call"]:
    results = [
        {
            "type": "function_call_output",
            "call_id": call.call_id,
            "output": TOOLS[call.name](**json.loads(call.arguments)),
        }
        for call in calls
    ]
    response = client.responses.create(
        model="gpt-5-mini", input=results, tools=tools, previous_response_id=response.id
    )
print(response.output_text)
