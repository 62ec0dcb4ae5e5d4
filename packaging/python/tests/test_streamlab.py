"""The module, as installed from the wheel."""

import gzip
import html
import importlib.metadata
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import streamlab

FIXTURES = Path(__file__).resolve().parents[3] / "tests/fixtures"
TRAINING = FIXTURES / "profiles/training.json.gz"
COMMAND = Path(sys.executable).with_name("streamlab")


class Profiler:
    def __init__(self, profile):
        self.profile = profile

    def export_chrome_trace(self, path):
        Path(path).write_bytes(gzip.decompress(self.profile.read_bytes()))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_profile_gives_its_findings_and_an_account_that_adds_up():
    report = streamlab.explain(TRAINING)
    assert report.findings[0].fix == report.findings[0]["fix"] == "pin"
    assert sum(row.path_us for row in report.path) == pytest.approx(report.gpus[0].untraced_us, rel=1e-3)
    assert str(report).startswith("training: ") and "Results:" not in str(report)
    assert not hasattr(report.findings[0], "no_such_column")
    assert os.listdir() == []


def test_a_profiler_gives_what_its_file_does():
    assert streamlab.explain(Profiler(TRAINING)).path == streamlab.explain(str(TRAINING)).path


def test_a_question_is_answered_and_the_folder_kept_where_asked():
    report = streamlab.explain(TRAINING, what_if="copy:*upload=0", out="a folder")
    upload = next(row for row in report.path if row.name == "pageable upload")
    assert report.what_if[0].saves_us == pytest.approx(upload.at_most_us, rel=0.05)
    assert Path("a folder/report.html").read_text() == report.html


def test_several_paths_are_the_ranks_of_a_job():
    report = streamlab.explain(sorted((FIXTURES / "ranks").iterdir()))
    assert [row.last_count for row in report.ranks] == [0, 10]
    assert (report.path[0].name, report.path[0].rank) == ("load_batch", 1)


def test_a_refusal_is_raised_in_the_programs_words():
    Path("--whole").write_text("{}")
    with pytest.raises(streamlab.Error, match="it has no traceEvents"):
        streamlab.explain("--whole")
    with pytest.raises(streamlab.Error, match="near names are"):
        streamlab.explain(TRAINING, what_if=["kernel:none=0"])


def test_a_notebook_gets_the_whole_page_in_a_frame_that_runs_nothing():
    report = streamlab.explain(TRAINING)
    frame = re.fullmatch(r'<iframe sandbox="allow-scripts" [^<>]* srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
    assert html.unescape(frame[1]) == report.html


def test_the_handler_keeps_and_reports_each_cycle(capsys):
    ready = streamlab.handler("logs")
    ready(Profiler(TRAINING))
    ready(Profiler(TRAINING))
    assert capsys.readouterr().err.count("1. Pin the host memory") == 2
    assert len(list(Path("logs").glob("*/report/report.html"))) == 2


def test_the_handler_never_stops_the_job(capsys):
    Path("empty.gz").write_bytes(gzip.compress(b'{"traceEvents": []}'))
    streamlab.handler()(Profiler(Path("empty.gz")))
    assert "it holds no GPU work" in capsys.readouterr().err

    def refuse(path):
        raise RuntimeError("Trace is already saved.")

    streamlab.handler()(SimpleNamespace(export_chrome_trace=refuse))
    assert "already saved" in capsys.readouterr().err


def test_the_handler_raises_nothing_whatever_fails(capsys, monkeypatch):
    streamlab.handler(what_if="kernel:\0=1")(Profiler(TRAINING))
    assert "The profile is kept in" in capsys.readouterr().err
    with open(os.devnull, "w") as closed:
        monkeypatch.setattr(sys, "stderr", closed)
    streamlab.handler()(Profiler(TRAINING))
    assert len(list(Path("results").glob("*/profile.json"))) == 2


def save_as_rank(rank, monkeypatch, port="29500"):
    monkeypatch.setenv("MASTER_PORT", port)
    monkeypatch.setattr("streamlab._handler.cycles", itertools.count(1))
    job = SimpleNamespace(
        is_available=lambda: True, is_initialized=lambda: True, get_rank=rank.__int__, get_world_size=lambda: 2
    )
    monkeypatch.setitem(sys.modules, "torch.distributed", job)
    streamlab.handler()(Profiler(FIXTURES / f"ranks/rank{rank}.json.gz"))


def test_the_last_rank_to_save_explains_the_job_and_not_a_killed_one(capsys, monkeypatch):
    save_as_rank(1, monkeypatch)
    os.utime(next(Path("results").glob("gathering-*-1/rank1.json")), (1e9, 1e9))
    for rank, reports in ((0, 0), (1, 1)):
        save_as_rank(rank, monkeypatch)
        assert capsys.readouterr().err.count("Rank 1 holds the others up") == reports
    assert sorted(len(list(folder.glob("rank*.json"))) for folder in Path("results").iterdir()) == [1, 2]


def test_two_jobs_in_one_folder_are_kept_apart(capsys, monkeypatch):
    for rank, port, reports in ((0, "1", 0), (1, "2", 0), (0, "2", 1), (1, "1", 1)):
        save_as_rank(rank, monkeypatch, port)
        assert capsys.readouterr().err.count("Rank 1 holds the others up") == reports
    assert len(list(Path("results").glob("*/rank*.json"))) == 4


def test_the_package_carries_its_libraries_licences():
    notices = next(file for file in importlib.metadata.files("streamlab-cuda") if file.name == "NOTICES").read_text()
    for part in ("To link it with another build", "elfutils", "GNU LESSER GENERAL PUBLIC LICENSE"):
        assert part in notices


def test_a_profilers_one_export_outlives_a_bad_question(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(streamlab.Error, match="near names are") as refusal:
        streamlab.explain(Profiler(TRAINING), what_if="kernel:none=0")
    assert streamlab.explain(str(refusal.value).rpartition("kept as ")[2]).findings[0].fix == "pin"


def test_the_command_carries_the_default_sweep():
    subprocess.run([COMMAND, "predict", "fanout", "--no-graphs"], check=True)
    assert len(Path("results/latest/summary.csv").read_text().splitlines()) == 1 + 16 * 7


def test_the_program_is_told_where_nvidias_wheels_are(tmp_path, monkeypatch):
    (tmp_path / "nvidia/cu13/lib").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("STREAMLAB_LIBRARIES", "/own")
    assert streamlab._program.environment()["STREAMLAB_LIBRARIES"].startswith(f"/own:{tmp_path}/nvidia/cu13/lib")
