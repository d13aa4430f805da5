import sys

from file_tools import TOOLS
from pydantic_ai import Agent

agent = Agent("openai:gpt-5-mini", instructions="Change what is asked.", tools=[*TOOLS.values()])
print(agent.run_sync(sys.argv[1]).output)
