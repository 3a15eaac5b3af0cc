"""What counts as a secret or a local path, and what does not."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clfbench.pipeline.logs import KEPT_AT_EACH_END, Log
from clfbench.privacy.finding import without_secrets
from clfbench.privacy.local_paths import is_local_path, without_paths
from clfbench.privacy.secrets import Secrets, marks
from clfbench.privacy.settings import hidden, without_credentials
from clfbench.tracking.changes import changed_secrets, changed_values


def study_with(**params):
    return {"classifiers": {"a": {"class": "a.B", "params": params}}}


@pytest.mark.parametrize(
    ("params", "shown", "is_credential"),
    [
        ({"api_key": "abc"}, "***", True),
        ({"dbPassword": 123456}, "***", True),
        ({"client__access_token": "abc"}, "***", True),
        ({"token": "hf_AbCdEfGh1234"}, "***", True),
        ({"headers": {"X-API-Key": "abc", "Accept": "json"}}, {"X-API-Key": "***", "Accept": "json"}, True),
        ({"headers": {"Authorization": "Bearer abc"}}, {"Authorization": "***"}, True),
        (
            {"inner": {"class": "a.C", "params": {"password": "x"}}},
            {"class": "a.C", "params": {"password": "***"}},
            True,
        ),
        ({"url": "https://a.b/v1?model=big&token=abc#top"}, "https://a.b/v1?model=big&token=***#top", True),
        ({"url": "https://a.b/x?X-Amz-Signature=abc&v=2"}, "https://a.b/x?X-Amz-Signature=***&v=2", True),
        ({"dsn": "host=a.b user=ann password=s3,cr#t port=1"}, "host=a.b user=ann password=*** port=1", True),
        ({"dsn": "Password=abc;Server=a.b"}, "Password=***;Server=a.b", True),
        ({"options": "--api-key=abc --fast"}, "--api-key=*** --fast", True),
        # These are hidden, but could be more than a login, so a change to them must retrain.
        ({"url": "postgresql://ann:p@ss/w0rd@a.b:5432/db"}, "postgresql://***:***@a.b:5432/db", False),
        ({"url": "https://a.b/get?id=1A2b3C4d5E6f"}, "https://a.b/get?id=***", False),
        ({"token": "supersecret"}, "***", False),
        ({"cache_key": "a1b2c3d4e5f6"}, "***", False),
        ({"auth": ["ann", "pw"]}, ["***", "***"], False),
        ({"topics": {"password": "Cannot log in"}}, {"password": "***"}, False),
        ({"options": "--key sk-AbCd1234EfGh"}, "--key ***", False),
    ],
)
def test_secrets_in_params(params, shown, is_credential):
    study, (name,) = study_with(**params), params
    assert hidden(study) == hidden(hidden(study)) == study_with(**{name: shown})
    assert (without_credentials(study) == hidden(study)) == is_credential


def test_what_only_sounds_secret_stays():
    study = study_with(
        token_pattern=r"\w+",
        max_tokens=4096,
        pad_token="[PAD]",
        token="word",
        sort_key="customer_age",
        api_key={"env": "KEY"},
        password_file="login.txt",
        use_auth_token=True,
        class_weight={"secret": 5000, "password": 2000},
        url="http://a.b:80/@ann?model=densenet121&at=2024-07-18&mail=ann@a.b",
        library="sk-learn-extras",
    )
    study["datasets"] = {"password": {"path": "secret.csv", "target": "password"}}
    assert hidden(study) == study


def test_code_keeps_its_gaps_and_loses_its_secrets():
    kept = """url = f"https://{user}:{password}@a.b?token={token}"
headers = {"Authorization": "Bearer %s" % api_key, "key": "age"}
password = os.environ["PASSWORD"] if token == "something" else None
"""
    assert without_secrets(kept) == kept
    written = "API_KEY: str = 'abc'\nconnect(password=\"a b\")\nos.environ['HF_TOKEN'] = 'abc'"
    assert without_secrets(written) == written.replace("abc", "***").replace("a b", "***")


def test_names_in_a_module_are_not_taken_for_secrets(tmp_path):
    kept = """def __init__(self, api_key=None, password=b""): self.x=1;self.api_key=api_key;self.password=password
client = connect(url, api_key=self.api_key, password=f"{word}")
rows = query("select 1 where password=:given")
"""
    (tmp_path / "a.py").write_text(kept)
    secrets = Secrets(study_with(), tmp_path)
    assert secrets.hide_in_code(kept) == kept
    assert secrets.hide("'B' has no self.api_key,") == "'B' has no self.api_key,"
    written = 'connect("host=a password=abc")  # or password=abc\n'
    assert secrets.hide_in_code(kept + written) == kept + written.replace("abc", "***")


@pytest.mark.parametrize(
    "text",
    [
        "a/b c+d!é",
        "a%2Fb%20c%2Bd%21%C3%A9",
        "a%2Fb+c%2Bd%21%C3%A9",
        r"a/b c+d!\u00e9",
        "ZZtoplongvalueth",
        "tiny",
        "OwnKey123",
    ],
)
def test_a_known_secret_is_hidden_in_any_form(text, monkeypatch, tmp_path):
    monkeypatch.setenv("LOGIN", "ZZtoplongvaluethatgoeson")
    monkeypatch.setenv("SOME_API_KEY", "OwnKey123")
    secrets = Secrets(study_with(password="a/b c+d!é", login={"env": "LOGIN"}, secret="tiny"), tmp_path)
    assert secrets.hide(f"Refused ({text}): destiny") == "Refused (***): destiny"


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(-30, 30), st.integers(-30, 30), st.integers(1, 9))
def test_a_log_shows_no_part_of_a_secret_wherever_it_is_cut(tmp_path_factory, before, after, piece):
    secret, file = b"QRSTUVWQRSTUVW", tmp_path_factory.getbasetemp() / "cut.log"
    with Log(file, Secrets(study_with(password=secret.decode()), file.parent)) as log:
        for filling in (0, KEPT_AT_EACH_END + before - 20, KEPT_AT_EACH_END):
            log.write(b"." * filling)
            for start in range(0, len(secret), piece):
                log.write(secret[start : start + piece])
            log.write(b"\n")
        log.write(b"." * (KEPT_AT_EACH_END + after))
    assert file.read_text().startswith("***\n")
    assert not set(secret) & set(file.read_bytes())


def test_a_mark_tells_a_change_only_under_one_salt():
    def manifest(token, salt, model="big"):
        study = study_with(url=f"https://a.b?model={model}&token={token}")
        return {"study": hidden(study), "secrets": marks(study, salt)}

    first = manifest("one", b"salt")
    assert changed_secrets(first, manifest("two", b"salt")) == ["classifiers.a.params.url: changed"]
    assert changed_secrets(first, manifest("one", b"salt", model="small")) == []
    assert first != manifest("one", b"other")
    assert changed_secrets(first, manifest("one", b"other")) == []


def test_a_change_late_in_a_long_address_shows():
    (line,) = changed_values("url", *(f"https://a.b/{'v1/' * 30}?model={model}" for model in ("big", "small")))
    assert "model=big →" in line
    assert line.endswith("model=small")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("No such file: '/home/Ann Lee (2)/my data.csv'", "No such file: '…/my data.csv'"),
        ("see /home/Ann Lee/x.py:3 and /opt/y.csv.", "see …/x.py:3 and …/y.csv."),
        ("in /study/it's [1]/parts/a.py", "in parts/a.py"),
        ("(../../ann/lib/helper.py, line 3)", "(…/helper.py, line 3)"),
        ("~/data/x.csv, file:///home/ann/y.csv", "…/x.csv, …/y.csv"),
        ("in /home/ann/Data (2020)/x [old]/y.csv (line 3)", "in …/y.csv (line 3)"),
        ("path=/home/ann/x", "path=…/x"),
        ("1/2 and/or a / b at https://a.b/c/d in data/x.csv </b> …/x", None),
    ],
)
def test_local_paths_in_messages(text, shown):
    assert without_paths(text, Path("/study/it's [1]")) == (shown or text)


def test_a_param_is_a_path_only_if_it_could_be_one():
    assert [is_local_path(value) for value in ("/tmp/x", "../x", "/v1/chat", "x/y", 3)] == [True, True, *[False] * 3]
