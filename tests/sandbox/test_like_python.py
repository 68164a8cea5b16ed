"""Each script must print, write and exit as it does under plain `python pipeline.py`."""

import re
import subprocess
import sys
import sysconfig

import pytest

FILES = {
    "raw.txt": "é\r\nb\n",
    "helpers/__init__.py": "",
    "helpers/bad.py": "def f():\n    1 / 0\n",
}
SCRIPTS = {
    "names": "import sys; print(__name__, __file__, __doc__, __spec__, sys.argv, sys.path[0])",
    "traceback": "from helpers.bad import f\ndef main():\n    f()\nmain()",
    "library traceback": "import json\njson.loads('{')",
    "chained": "try:\n    {}['k']\nexcept KeyError as e:\n    raise ValueError('no') from e",
    "group": "raise ExceptionGroup('g', [ValueError(1), TypeError(2)])",
    "suggestion": "import json\njson.lods",
    "syntax": "x = (1,\nprint(x)",
    "indentation": "if 1:\nprint(1)",
    "recursion": "def f():\n    f()\nf()",
    "deep recursion": "import sys\nsys.setrecursionlimit(60000)\n"
    "f = lambda n: n and f(n - 1) + 1\nprint(f(50000))",
    "warning": "import warnings\nwarnings.warn('old', DeprecationWarning)\nprint(1 is 1)",
    "exit number": "exit(3)",
    "exit large": "raise SystemExit(258)",
    "exit text": "import sys; sys.exit('bad row')",
    "hard exit": "import os; open('out', 'w').close(); os._exit(4)",
    "input": "input('name? ')",
    "unclosed": "f = open('out', 'w'); f.write('kept')",
    "unclosed after a crash": "def m():\n    f = open('out', 'w'); f.write('kept'); 1 / 0\nm()",
    "unclosed writer": "import csv; w = csv.writer(open('out', 'w')); w.writerow('ab')",
    "destructor": "class A:\n    def __del__(self): print('freed')\na = A()",
    "generator": "def g():\n    try: yield\n    finally: print('closed')\nx = g(); next(x)",
    "atexit": "import atexit; atexit.register(print, 'last'); print('first'); 1 / 0",
    "thread": "import threading; threading.Timer(0.02, print, ['late']).start()",
    "daemon": "import threading, time\n"
    "threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
    "pool": "from concurrent.futures import ThreadPoolExecutor as P\n"
    "print(list(P(4).map(abs, range(9))))",
    "asyncio": "import asyncio; print(asyncio.run(asyncio.sleep(0, 'ok')))",
    "hook": "import sys; sys.excepthook = lambda *e: print('hooked', e[1]); 1 / 0",
    "rewrapped": "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('é')",
    "closed stdout": "import sys; print(1); sys.stdout.close()",
    "text": "print(ascii(open('raw.txt').read()), 'é✓'); print('\\ud800')",
    "pickle": "import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))))",
    "dataclass": "from dataclasses import *\n@dataclass\nclass A:\n    x: 'int' = 1\nprint(A())",
    "logging": "import logging; logging.basicConfig(filename='out'); logging.error('x')",
    "argparse": "import argparse; p = argparse.ArgumentParser()\n"
    "p.add_argument('x'); p.parse_args()",
    "copy": "import shutil; shutil.copy('raw.txt', 'a'); shutil.copy2('a', 'b')\n"
    "shutil.move('b', 'out')",
    "replace": "import os, tempfile\nwith tempfile.TemporaryDirectory() as d:\n"
    "    open(d + '/t', 'w').close(); os.replace(d + '/t', 'out')",
    "listing": "import pathlib; print(sorted(map(str, pathlib.Path().rglob('*'))))",
    "sqlite": "import sqlite3; c = sqlite3.connect('db'); c.execute('create table t(x)')\n"
    "c.execute('insert into t values (1)'); c.commit()\n"
    "print(c.execute('select * from t').fetchall())",
    "libraries": "import bz2, lzma, mimetypes, statistics, uuid, xml.etree.ElementTree as X, zlib\n"
    "print(X.fromstring('<a/>').tag, mimetypes.guess_type('a.json'), 'é'.encode('cp1252'))",
    "fresh caches": "import importlib; importlib.invalidate_caches(); import fractions, zlib",
    "alarm": "import signal; signal.signal(14, lambda *_: exit(5)); signal.setitimer(0, 0.01)\n"
    "while True: pass",
    "own signal": "import os; os.kill(os.getpid(), 15)",
    "hash order": "print({'alpha', 'beta', 'gamma', 'delta'})",
    "descriptors": "import os; os.closerange(3, 256); print(open('raw.txt').fileno())",
}
SHADOWS = {
    "module": (
        {"json.py": "print('mine')"},
        "import json, re; print(re.escape('.'), json.__file__)",
    ),
    "package": ({"csv/__init__.py": "X = 1"}, "import csv; print(csv.X)"),
    "indirect": ({"keyword.py": "print('mine'); iskeyword = bool"}, "import collections"),
}
CASES = {name: (FILES, script) for name, script in SCRIPTS.items()} | SHADOWS


def under_python(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    done = subprocess.run(
        [sys.executable, "-B", "pipeline.py"],
        cwd=folder,
        env={"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    stdout, stderr = (
        re.sub(rf"{re.escape(str(folder))}(/?)", lambda m: "" if m[1] else ".", data.decode())
        for data in (done.stdout, done.stderr)
    )
    written = {"out": (folder / "out").read_bytes()} if (folder / "out").exists() else {}
    return (
        done.returncode,
        stdout,
        stderr.replace(sysconfig.get_path("stdlib"), "<python>"),
        written,
    )


@pytest.mark.parametrize("name", CASES)
def test_a_script_cannot_tell_the_difference(sandbox, job, tmp_path, name):
    files, script = CASES[name]
    files = {**files, "pipeline.py": script + "\n"}
    result = sandbox.run(job("", files, collect=("out",)))
    written = {name: content.read() for name, content in result.files.items()}
    ours = result.exit_code, result.stdout, result.stderr, written
    assert ours == under_python(tmp_path.resolve(), files)
