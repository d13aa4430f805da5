import argparse
import json

from agentcore.cli.options import add_json
from agentcore.sandbox.doctor import examine_host


def configure(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    findings = examine_host()
    ready = all(finding.ok for finding in findings)
    if options.json:
        print(json.dumps({"ok": ready, "findings": [dict(one) for one in findings]}, indent=2))
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'LACKING':8}{finding.name}: {finding.detail}")
        print("This host can grade." if ready else "This host cannot grade yet.")
    return 0 if ready else 1
