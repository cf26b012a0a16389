import base64
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

# Otherwise albumentations asks PyPI for its latest version as it is imported.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"


class Device:
    """The built npm package, in Node. Its errors are raised as RuntimeError."""

    def __init__(self, process):
        self.process = process

    def verify(self, file):
        return self._ask(call="verify", file=file)["largestDifference"]

    def size(self, spec, width, height):
        size = self._ask(call="size", spec=spec, width=width, height=height)
        return size["width"], size["height"]

    def run(self, call, file, array, **options):
        data = base64.b64encode(array.tobytes()).decode()
        tensor = self._ask(call=call, file=file, data=data, dims=array.shape, **options)
        return np.frombuffer(base64.b64decode(tensor["data"]), tensor["type"]).reshape(tensor["dims"])

    def _ask(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer


@pytest.fixture(scope="session")
def device():
    script = Path(__file__).with_name("device.mjs")
    with subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Device(process)
