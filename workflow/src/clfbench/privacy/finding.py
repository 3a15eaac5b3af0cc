"""Telling a secret by its name or by its look, in any text: an address, a message or source code."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

HIDDEN = "***"

# Names are matched at their end, in the form `api_key`, whether they were written `apiKey` or `X-API-Key`.
# A value under one of these can only say who is asking, so it has no bearing on a prediction.
CREDENTIAL = re.compile(
    r"(password|passwd|passphrase|authorization|(client|api|app)_?secret"
    r"|(api|access|secret|private|subscription|licen[cs]e|account|auth)_?keys?"
    r"|(api|access|auth|bearer|refresh|session|security|private|hf)_?token)$"
)
SECRET = re.compile(r"(^|_)(secret|credentials?|auth|cookies?|pwd|pw|jwt|bearer)$")
# These are as often a column or a word, so the value must look like a secret too.
KEY_OR_TOKEN = re.compile(r"(^|_)(key|token)$")
CREDENTIAL_IN_QUERY = re.compile(r"(^|_)(token|sig|signature|credential)$")

# The keys of some well-known services, and signed web tokens.
ISSUED = r"(?:sk|rk|gsk|hf|gh[pousr]|github_pat|glpat|xox[abprs])[-_](?=[\w-]{0,40}[A-Z\d])[\w-]{8,}"
ISSUED += r"|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w.-]{8,}"
BY_LOOK = re.compile(
    rf"(?<![\w-])(?P<issued>{ISSUED})"
    r"|\b(?:Bearer|Basic|Token) (?=[\w.~+/-]{1,80}[A-Z\d=])(?P<header>[\w.~+/=-]{8,})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*(?P<block>[\w+/=\\\s]+)"
)
# A password may hold `@` or `/`, but digits and a slash after the colon are a port.
USER_INFO = re.compile(
    r"://(?P<user>[^\s/:?#\"<>]{0,2000})"
    r"(?::(?!\d+[/?#])(?P<password>[^\s?#\"<>]{0,2000}|[^\s@\"<>]{0,2000}))?@"
)
QUERY = re.compile(r"[?&#;](?P<name>[\w.\[\]%-]{1,60})=(?P<value>[^\s&#;\"'<>]+)")
# As in a database's `host=db password=…`, or a command's `--api-key=…`.
UNQUOTED = re.compile(r"(?<![^\s\"'])(?P<name>[\w-]{1,60})=(?!None\b|[:$])(?P<value>[^\s;\"']{3,})")
ASSIGNMENT = re.compile(
    r"(?<![\w-])(?P<name>[\w-]{1,60})[\"']?\]? ?(?::[\w| \[\]]{1,30}=|[=:]) ?[rb]?"
    r"(?P<quote>[\"'])(?P<value>[^\n]{1,4000}?)(?<!\\)(?P=quote)"
)
TO_BE_FILLED = re.compile(r"(\w+ )?(\{.*|%s|%\(\w+\)s|\*\*\*)")


class Found(NamedTuple):
    start: int
    end: int
    is_credential: bool  # and not merely something that looks secret


def normal_name(name: object) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|[\W_]+", "_", str(name)).strip("_").lower()


def looks_random(value: str) -> bool:
    """Whether it has a long run of letters and digits that is no word and no number."""
    runs = re.findall(r"[A-Za-z\d]{10,}", value)
    return any(not run.isdecimal() and (len(run) >= 24 or not run.isalpha()) for run in runs)


def is_credential(name: object, value: str) -> bool:
    name = normal_name(name)
    if KEY_OR_TOKEN.search(name) and re.fullmatch(ISSUED, value):
        return True
    return bool(CREDENTIAL.search(name) and re.fullmatch(r"((Bearer|Basic|Token) )?\S+", value))


def is_secret(name: object, value: str) -> bool:
    """Whether the whole value must be hidden."""
    name = normal_name(name)
    if CREDENTIAL.search(name) or SECRET.search(name):
        return bool(value)
    if KEY_OR_TOKEN.search(name) and re.fullmatch(r"[\w.~+/=:-]{8,}", value):
        return name.endswith("token") or looks_random(value) or not value.islower()
    return False


def _secrets_in(text: str) -> Iterator[Found]:
    for match in BY_LOOK.finditer(text):
        yield Found(*match.span(match.lastgroup or 0), is_credential=False)
    for match in USER_INFO.finditer(text):
        yield Found(*match.span("user"), is_credential=False)
        yield Found(*match.span("password"), is_credential="/" not in (match["password"] or ""))
    for match in QUERY.finditer(text):
        name, value = normal_name(match["name"]), match["value"]
        if CREDENTIAL_IN_QUERY.search(name) or is_credential(name, value):
            yield Found(*match.span("value"), is_credential=True)
        elif name == "key" or is_secret(name, value) or (looks_random(value) and "model" not in name):
            yield Found(*match.span("value"), is_credential=False)
    for match in UNQUOTED.finditer(text):
        if is_credential(match["name"], match["value"]):
            yield Found(*match.span("value"), is_credential=True)
    for match in ASSIGNMENT.finditer(text):
        if is_secret(match["name"], match["value"]):
            yield Found(*match.span("value"), is_credential=False)


def secrets_in(text: str) -> list[Found]:
    """The secrets in a text, in their order. A placeholder, as in `?token={token}`, does not count."""
    found = (each for each in _secrets_in(text) if each.start < each.end)
    return sorted(each for each in found if not TO_BE_FILLED.fullmatch(text, each.start, each.end))


def secrets_in_code(source: str) -> list[Found]:
    """Those in Python's strings and comments. Elsewhere `api_key=key` only names a variable."""
    lines, code = io.StringIO(source).readlines(), set()
    starts = [0, *accumulate(map(len, lines))]
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if tokenize.tok_name[token.type] != "FSTRING_MIDDLE":  # any other text starts with a quote or a #
                code.add(starts[token.start[0] - 1] + token.start[1])
    return [each for each in secrets_in(source) if each.start not in code]


def without_secrets(text: str, only_credentials: bool = False) -> str:
    return blanked(text, [each for each in secrets_in(text) if each.is_credential or not only_credentials])


def blanked(text: str, secrets: Iterable[Found]) -> str:
    parts, position = [], 0
    for start, end, _ in secrets:
        if start >= position:
            parts += [text[position:start], HIDDEN]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def up_to_a_secret(line: str) -> str:
    """The line as far as its first secret. This is for YAML that cannot be parsed, where a secret's end is unknown."""
    starts = [found.start for found in secrets_in(line)]
    settings = re.finditer(r"(?<![\w-])([\w-]+)[\"']? ?[:=] *[\[\"']*(?=([^\s,}\]\"']+))", line)
    starts += [setting.end() for setting in settings if is_secret(*setting.groups())]
    return f"{line[: min(starts)]}{HIDDEN}" if starts else line
