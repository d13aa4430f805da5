import sys

import yaml
from minisweagent import package_dir
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_model import LitellmModel

config = yaml.safe_load((package_dir / "config" / "mini.yaml").read_text())
model = LitellmModel(model_name="openai/gpt-4o-mini", **config["model"])
print(DefaultAgent(model, LocalEnvironment(), **config["agent"]).run(sys.argv[1]))
