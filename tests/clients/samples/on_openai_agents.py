import sys

from agents import Agent, Runner, function_tool
from file_tools import TOOLS

tools = [function_tool(tool) for tool in TOOLS.values()]
agent = Agent(name="Coder", instructions="Change only what is asked.", tools=tools)
print(Runner.run_sync(agent, sys.argv[1], max_turns=20).final_output)
