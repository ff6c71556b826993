"""The shipped alert rules, run by Prometheus's own `promtool`."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from tests.support.shared import ROOT, program

RULES = ROOT / "systemd/prometheus/tableside.rules.yml"
ALERTS = re.findall(r"- alert: Tableside(\w+)", RULES.read_text())


def promtool(*arguments):
    command = [program("promtool", "prometheus"), *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def scenario(series, interval, *checks):
    """`series` has promtool's values by name. A check is a time, an alert, and whether it fires."""

    def check(time, alert, fires):
        found = f'count(ALERTS{{alertname=~"Tableside{alert}", alertstate="firing"}}) > bool 0'
        return {"expr": found, "eval_time": time, "exp_samples": [{"value": 1}] * fires}

    def labelled(name):
        name, _, labels = name.removesuffix("}").partition("{")
        return f'{name}{{job="tableside",instance="t1",{labels}}}'

    return {
        "interval": interval,
        "input_series": [{"series": labelled(name), "values": v} for name, v in series.items()],
        "promql_expr_test": [check(*one) for one in checks],
    }


def scraped(*pages):
    """The series that scrapes of these `/metrics` pages give. `None` is a scrape that failed."""
    samples = [
        {"up": "0"}
        if page is None
        else {"up": "1"} | dict(re.findall(r"^(\w.*) (\S+)$", page, re.MULTILINE))
        for page in pages
    ]
    names = {name for one in samples for name in one}
    return {name: " ".join(one.get(name, "stale") for one in samples) for name in names}


def run_scenarios(step, *scenarios):
    with tempfile.TemporaryDirectory() as folder:
        tests = {"rule_files": [str(RULES)], "evaluation_interval": step, "tests": scenarios}
        (path := Path(folder) / "tests.yml").write_text(json.dumps(tests))
        promtool("test", "rules", path)
