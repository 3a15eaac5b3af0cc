"""Driving a stock Firefox over Marionette, its own protocol for tests.

Playwright needs a patched Firefox, and Selenium a driver that Debian lacks. Mozilla's own client would hold psutil at
an old version, for clfbench too.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager


def wait_until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.1)
    raise TimeoutError


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self._receive()  # its greeting
        self.send("NewSession")

    def _receive(self):
        """A message is its length, a colon and JSON."""
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **params):
        message = json.dumps([0, 0, f"WebDriver:{command}", params]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def click(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementClick", id=element)


@contextmanager
def started(program, profile, preferences):
    preferences = preferences | {"marionette.port": 0, "network.dns.disabled": True}  # 0: any that is free
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    words = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
