"""Writing a study file that reads back as it was meant."""

import math
import re
from typing import Any

import yaml


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """A study file reads an unquoted `1e-3` as a number, and `None` as null."""
        is_plain = re.fullmatch(r"[A-Za-z_][\w ./-]*", data) and data != "None"
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def dump_study(content: dict[str, Any]) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def dump_setting(value: Any) -> str:
    """One key's value, on one line."""
    text = yaml.dump([value], Dumper=_Dumper, default_flow_style=True, sort_keys=False, width=math.inf)
    return text.strip()[1:-1]
