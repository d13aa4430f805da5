import sys

from anthropic import Anthropic, beta_tool
from file_tools import TOOLS

runner = Anthropic().beta.messages.tool_runner(
    model="claude-haiku-4-5",
    max_tokens=4096,
    tools=[beta_tool(tool) for tool in TOOLS.values()],
    messages=[{"role": "user", "content": sys.argv[1]}],
)
print(runner.until_done().content[0].text)
