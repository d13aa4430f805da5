"""What an assignment adds to every agent's surroundings, and the variables that an agent gets."""

from string import Template

from pydantic import BaseModel

from agentcore.agents import AGENT_FOLDER, Agent
from agentcore.runtimes import Packages
from agentcore.sandbox import GATEWAY_PORT

# Frameworks otherwise call home, wait for a set-up, or stop at a model with no known price.
_OFFLINE = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MSWEA_COST_TRACKING": "ignore_errors",
    "MSWEA_CONFIGURED": "true",
    "HF_HUB_OFFLINE": "1",
}


def gateway_variables(model: str, step_cap: int) -> dict[str, str]:
    address = f"http://127.0.0.1:{GATEWAY_PORT}"
    return {
        "OPENAI_BASE_URL": f"{address}/v1",
        "OPENAI_API_KEY": "placeholder",
        "ANTHROPIC_BASE_URL": address,
        "ANTHROPIC_API_KEY": "placeholder",
        "MODEL": model,
        "STEP_CAP": str(step_cap),
    }


class Environment(BaseModel, frozen=True):
    packages: Packages = Packages()
    variables: dict[str, str] = {}  # a value may name one of the gateway's, as in `$MODEL`

    def variables_for(self, agent: Agent, model: str, step_cap: int) -> dict[str, str]:
        fixed = gateway_variables(model, step_cap)
        presets = _OFFLINE | {"MSWEA_MODEL_NAME": f"openai/{model}"}
        if "-m" in agent.command:
            presets["PYTHONPATH"] = AGENT_FOLDER
        if "tsconfig.json" in agent.files:
            presets["TSX_TSCONFIG_PATH"] = f"{AGENT_FOLDER}/tsconfig.json"
        chosen = {
            name: fixed.get(value) or Template(value).safe_substitute(fixed)
            for name, value in (self.variables | agent.settings.env).items()
        }
        return presets | chosen | fixed
