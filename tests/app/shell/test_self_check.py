import os
import subprocess
import sys

from reloclab_app.services import preferences


def test_the_self_check_passes_and_leaves_the_preferences_alone():
    command = [sys.executable, "-m", "reloclab_app", "--self-check"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\nok  ") == 4 and "drawn in " in done.stdout and "Traceback" not in done.stderr
    assert [path.name for path in preferences.data_folder().iterdir()] == ["self-check.txt"]
