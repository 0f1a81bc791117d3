"""Runs as processes: stopping, killing, resuming and faults."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support import DATA, command, csv_bytes, start, study, study_file, wait_until

import survtui
from survtui.engine import provenance
from survtui.store.folder import RunFolder

VARIED = {"time.shape": [1, 2], "methods.ann": {"model": "ann"}, "evaluate.compare": [["ann", "cox"]]}
LONG = {**VARIED, "replicates": 1_000_000}


def done(folder):
    return RunFolder(folder).status().done


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_worker_count_the_interface_and_extending_change_no_byte():
    name = study_file({**VARIED, "replicates": 60})
    printed = command("run", name, "--out", "one", "--workers", 1)
    assert "ann − cox" in printed.stdout and "Finished 120 replicates" in printed.stderr
    command("run", name, "--out", "three", "--workers", 3, "--replicates", 25)
    command("resume", "three", "--replicates", 60)
    Path("script.py").write_text(
        "import survtui\nsurvtui.run(survtui.load_study('three/study.toml'), workers=2, out='api')"
    )
    subprocess.run([sys.executable, "script.py"], check=True)
    assert csv_bytes("one") == csv_bytes("three") == csv_bytes("api")
    pd.testing.assert_frame_equal(
        survtui.load_run("one").summary, pd.read_csv("one/summary.csv", float_precision="round_trip"), check_dtype=False
    )
    assert command("runs").stdout.count("finished") == 3


def test_workers_that_are_spawned_as_on_macos_give_the_same_files():
    command("run", study_file(VARIED), "--out", "forked")
    script = "import survtui.engine.local_pool as p, survtui.cli as c; p.START_METHOD = 'spawn'; c.main()"
    subprocess.run(
        [sys.executable, "-c", script, "run", "study.toml", "--out", "spawned"], check=True, capture_output=True
    )
    assert csv_bytes("forked") == csv_bytes("spawned")


def test_adding_a_method_or_a_level_leaves_earlier_numbers_unchanged():
    before = survtui.run(study(VARIED))
    methods = {"first": {"model": "deepsurv"}, **{name: {"model": name} for name in ("weibull", "ann", "cox")}}
    after = survtui.run(study({**VARIED, "time.shape": [3, 1, 2], "methods": methods}))
    for table in ("summary", "replicates"):
        old, new = (getattr(results, table).drop(columns="scenario") for results in (before, after))
        assert len(old.merge(new)) == len(old)


def test_a_run_that_is_killed_again_and_again_ends_with_the_same_files():
    name, rng = study_file({**VARIED, "replicates": 8000}), random.Random(0)
    command("run", name, "--out", "calm")
    for victims in ("runner", "worker", "both", "runner"):
        before = done("killed")
        runner = start("run", name, "--out", "killed", "--workers", rng.randint(1, 3))
        wait_until(lambda: done("killed") > before or runner.poll() is not None)  # noqa: B023
        time.sleep(rng.random() / 5)
        workers = psutil.Process(runner.pid).children() if runner.poll() is None else []
        for worker in workers[: victims != "runner"]:
            worker.kill()
        time.sleep(0.3 * (victims == "worker"))
        runner.kill()
        runner.communicate()
        wait_until(lambda: all(map(is_gone, workers)), 5)  # noqa: B023
    command("resume", "killed")
    assert csv_bytes("calm") == csv_bytes("killed")


@pytest.mark.parametrize("how", ["stop", signal.SIGINT, signal.SIGTERM])
def test_stopping_keeps_what_is_done_and_it_exports(how):
    runner = start("run", study_file(LONG), "--out", "run", start_new_session=True)
    wait_until(lambda: done("run") > 10)
    assert "already running" in command("resume", "run", status=2).stderr
    assert "running" in command("runs").stdout
    command("stop", "run") if how == "stop" else os.killpg(runner.pid, how)
    assert "survtui resume" in runner.communicate()[1]
    assert (runner.returncode, RunFolder("run").status().state) == (130, "stopped")
    assert "unfinished" in command("export", "run", "--to", "part").stderr
    assert pd.read_csv("part/summary.csv").query("method == 'cox'").n_ok.sum() == done("run")


def test_a_detached_run_outlives_its_starter_and_a_killed_one_is_interrupted():
    folder = RunFolder(command("run", study_file(LONG), "--detach").stdout.strip())
    runner = psutil.Process(folder.status().pid)
    try:
        wait_until(lambda: done(folder.path) > 0)
        assert os.getsid(runner.pid) == runner.pid
    finally:
        runner.kill()
    wait_until(lambda: "interrupted" in command("runs").stdout)


def test_a_runner_on_another_host_is_seen_by_its_heartbeat():
    folder = survtui.run(study()).folder
    status = json.loads(folder.status_file.read_text()) | {"state": "running", "host": "elsewhere"}
    folder.status_file.write_text(json.dumps(status | {"updated": time.time()}))
    assert "on elsewhere" in command("resume", folder.path, status=2).stderr
    folder.status_file.write_text(json.dumps(status | {"updated": time.time() - 100}))
    assert folder.status().state == "interrupted"
    command("resume", folder.path)


def test_only_the_same_study_may_reuse_a_folder():
    command("run", study_file(), "--out", "run")
    before = csv_bytes("run")
    command("run", study_file({"title": "another title"}), "--out", "run")
    assert "different study" in command("run", "study.toml", "--out", "run", "--seed", 9, status=2).stderr
    assert "not a run folder" in command("run", "study.toml", "--out", ".", status=2).stderr
    assert csv_bytes("run") == before


@pytest.mark.parametrize("changes", [{}, {"evaluate": {"estimate": {"x": 0.7}}}])
def test_stopping_at_a_precision(changes):
    name = study_file(
        {**changes, "replicates": 5000, "data.n": [100, 400], "evaluate.precision": 0.004 + 0.004 * len(changes)}
    )
    for workers in (1, 3):
        command("run", name, "--out", workers, "--workers", workers)
    assert csv_bytes("1") == csv_bytes("3")
    summary = (
        pd.read_csv("1/summary.csv").query("stat in ('harrell_c', 'bias')").groupby("data_n").max(numeric_only=True)
    )
    wanted = 0.004 + 0.004 * len(changes)
    assert summary.mcse.between(0.85 * wanted, wanted).all() and 5000 > summary.n_ok[100] > summary.n_ok[400]


@pytest.mark.parametrize("damage", [lambda c: c[:-9], lambda c: c[:-30] + b"x" + c[-29:], lambda c: b""])
def test_a_damaged_chunk_is_named_and_recomputed(damage):
    command("run", study_file(), "--out", "run")
    before, chunk = csv_bytes("run"), next(Path("run/chunks").iterdir())
    chunk.write_bytes(damage(chunk.read_bytes()))
    assert chunk.name in command("export", "run", "--to", "part").stderr
    assert chunk.name in command("resume", "run").stderr
    assert csv_bytes("run") == before


def test_a_disk_that_refuses_to_write_stops_the_run_and_it_resumes():
    name = study_file({"replicates": 3000})
    command("run", name, "--out", "calm")
    printed = command(
        "run",
        name,
        "--out",
        "full",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000,) * 2),
    )
    assert "File too large" in printed.stderr and "survtui resume" in printed.stderr
    command("resume", "full")
    assert csv_bytes("calm") == csv_bytes("full")


def test_a_replicate_that_always_kills_its_worker_leaves_a_failed_row():
    Path("crash.py").write_text(
        "import os, survtui\n"
        "@survtui.model('crash')\n"
        "class Crash:\n"
        "    def fit(self, x, time, event, rng):\n"
        "        if x[0, 0] > 1.3: os._exit(1)\n"
        "    def risk(self, x): return x[:, 0]\n"
    )
    command("run", study_file({"methods.crash": {"model": "crash"}}), "--plugin", "crash.py", "--out", "run")
    rows = pd.read_csv("run/replicates.csv").query("method == 'crash'")
    assert len(rows) == 20 and set(rows.status) == {"ok", "worker_died"}
    assert (rows.value.isna() == (rows.status != "ok")).all()


def test_failed_fits_are_rows_and_pairs_use_the_rest():
    results = survtui.run(
        study(
            {
                "data.n": 16,
                "data.test": 0.4,
                "covariates.z.p": 0.15,
                "replicates": 200,
                "evaluate.compare": [["cox", "weibull"]],
            }
        )
    )
    rows, summary = results.replicates.fillna({"versus": ""}), results.summary.fillna({"versus": ""})
    assert "infinite" in set(rows.status) and rows.query("status != 'ok'").message.notna().all()
    wide = rows.query("versus == ''").pivot(index="rep", columns="method", values="value")
    difference, paired = (wide.cox - wide.weibull).dropna(), summary.query("versus == 'weibull'").iloc[0]
    assert (paired.n_ok, paired.n_failed) == (len(difference), 200 - len(difference))
    assert (paired.est, paired.mcse) == pytest.approx((difference.mean(), difference.sem()))


def test_other_numerics_refuse_to_resume_but_the_run_still_exports():
    command("run", study_file(), "--out", "run")
    manifest = Path("run/run.json")
    manifest.write_text(manifest.read_text().replace(f"revision {provenance.NUMERICS}", "revision 0"))
    assert "its numbers would differ" in command("resume", "run", "--replicates", 40, status=2).stderr
    command("export", "run", "--to", "copy")
    assert csv_bytes("copy") == csv_bytes("run")


def test_deleting_asks_first_and_spares_the_users_own_files():
    command("run", study_file(), "--out", "run")
    Path("run/notes.txt").write_text("mine")
    command("delete", "run", input="n\n", status=130)
    assert RunFolder("run").exists()
    command("delete", "run", input="y\n")
    assert os.listdir("run") == ["notes.txt"]


def test_the_released_run_folder_and_study_file_open_whole():
    shutil.copytree(DATA / "format-1", "old")
    command("export", "old", "--to", "now")
    for name in ("summary", "replicates", "estimates", "scenarios"):
        now, then = pd.read_csv(f"now/{name}.csv"), pd.read_csv(f"old/{name}.csv")
        pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, rtol=1e-12)
    assert "Data-generating mechanism" in Path(command("report", "old", "--to", "old.md").stdout.strip()).read_text()
    assert len(survtui.load_study("old/study.toml").scenarios) == 4


def test_small_commands():
    assert survtui.__version__ in command("--version").stdout
    assert "mokarram-2017" in command("presets").stdout
    assert "survtui run" in command(status=2).stderr
    assert 'Did you mean "resume"' in command("resum", status=2).stderr
    assert "_SURVTUI_COMPLETE" in command("completion", "zsh").stdout
    words = {"_SURVTUI_COMPLETE": "bash_complete", "COMP_WORDS": "survtui run morr", "COMP_CWORD": "2"}
    assert "morris-2019" in command(env={**os.environ, **words}).stdout
    checked = command("check", study_file()).stdout
    assert "40 fits" in checked and "Expected run time" in checked
    assert float(checked.split("%")[0].split()[-1]) == pytest.approx(30, abs=1)


def test_help_imports_nothing_heavy():
    script = "import sys, survtui.cli; print(*{'numpy', 'pydantic', 'textual', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
