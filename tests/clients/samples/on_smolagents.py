import sys

from file_tools import TOOLS
from smolagents import OpenAIServerModel, ToolCallingAgent, tool

model = OpenAIServerModel(model_id="gpt-4o-mini")
print(ToolCallingAgent([tool(function) for function in TOOLS.values()], model).run(sys.argv[1]))
