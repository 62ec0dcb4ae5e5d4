"""A recording's page, used as a reader would use it, in headless Chromium."""

import csv
import gzip
import html
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
WIDTHS = [1200, 360]
HOSTILE = "</script><img src=x onerror=alert(1)>"


def explain(source, folder):
    """Gives the page alone in another folder, as it would come by email."""
    subprocess.run([ROOT / "build/streamlab", "explain", source, "--out", folder / "r"], check=True)
    return Path(shutil.copy(folder / "r/report.html", folder))


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return explain(FIXTURES / "recordings/training", tmp_path_factory.mktemp("training"))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    troubles = []

    def open_page(path, width=1200, scripts=True):
        page = browser.new_page(viewport={"width": width, "height": 900}, java_script_enabled=scripts)
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.on("console", troubles.append)
        page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    assert troubles == []


def rows(page):
    return page.locator("#tree .row:visible")


def microseconds(text):
    number, unit = text.split()
    return float(number) * {"us": 1, "ms": 1e3, "s": 1e6}[unit]


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("width", WIDTHS)
def test_a_row_opens_down_to_its_calls(visit, training, width, scripts):
    page = visit(training, width, scripts)
    line = page.locator("summary.row", has_text="loss = hidden.square().mean()")
    beneath = line.locator("xpath=..").locator("div.row:visible")
    assert beneath.count() == 0
    line.click()
    assert beneath.filter(has_text="call: cudaLaunchKernel").count() == 1
    times = [microseconds(text) for text in beneath.locator("> span:first-child").all_inner_texts()]
    assert sum(times) == pytest.approx(microseconds(line.locator("> span").first.inner_text()), rel=0.01)
    assert page.locator("input:visible, button:visible").count() == (4 if scripts else 0)


@pytest.mark.parametrize("width", WIDTHS)
def test_nothing_is_wider_than_the_window(visit, training, width):
    page = visit(training, width)
    page.locator("details").evaluate_all("all => all.forEach(one => { one.open = true; })")
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("width", WIDTHS)
def test_a_search_leaves_the_matches_and_their_callers(visit, training, width):
    page = visit(training, width)
    before = rows(page).all_inner_texts()
    search = page.get_by_role("searchbox")
    search.press_sequentially("PAGEABLE up")
    expect(page.locator("output")).to_have_text("1 row matches.")
    assert [re.search(r"py:\d+|copy", text)[0] for text in rows(page).all_inner_texts()] == [
        "py:78", "py:64", "py:41", "py:35", "copy"]
    search.fill("hidden.square")
    page.locator(".match").click()
    assert rows(page).filter(has_text="cudaLaunchKernel").count() > 0
    search.fill("(.*")
    assert rows(page).count() == 0
    search.fill("")
    assert rows(page).all_inner_texts() == before


@pytest.mark.parametrize("width", WIDTHS)
def test_the_pass_zooms_and_moves_with_its_axis(visit, training, width):
    page = visit(training, width)
    upload, axis = page.locator("#pass .upload").first, page.locator(".axis > div").first
    page.locator("#pass").scroll_into_view_if_needed()
    whole = upload.bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click(click_count=2)
    assert upload.bounding_box()["width"] == pytest.approx(4 * whole, rel=0.01)

    def upload_starts_at():
        first, second = axis.locator("span").all()[:2]
        times = [microseconds(mark.inner_text()) for mark in (first, second)]
        places = [one.bounding_box()["x"] for one in (first, second, upload)]
        return times[0] + (times[1] - times[0]) * (places[2] - places[0]) / (places[1] - places[0])

    bars = csv.DictReader(training.with_name("r").joinpath("pass.csv").read_text().splitlines())
    start = next(float(bar["start_us"]) for bar in bars if bar["kind"] == "upload")
    assert upload_starts_at() == pytest.approx(start, abs=10)
    axis.hover()
    view, left = axis.bounding_box(), upload.bounding_box()["x"]
    page.mouse.down()
    page.mouse.move(view["x"] + view["width"] / 2 - 60, view["y"], steps=3)
    page.mouse.up()
    page.mouse.move(view["x"], view["y"])
    assert upload.bounding_box()["x"] == pytest.approx(left - 60, abs=1.5)
    assert upload_starts_at() == pytest.approx(start, abs=10)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -200)
    page.keyboard.up("Control")
    page.wait_for_function("() => document.getElementById('pass').style.getPropertyValue('--zoom') === '8'")
    page.get_by_role("button", name="Show all").click()
    assert upload.bounding_box()["width"] == pytest.approx(whole)


def test_it_works_in_a_notebooks_frame(visit, training, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(training.read_text())}"></iframe>')
    frame = visit(notebook).frame_locator("iframe")
    frame.get_by_role("searchbox").fill("blocked: sleep")
    expect(frame.locator("output")).to_have_text("1 row matches.")


def test_a_users_text_stays_text(visit, tmp_path):
    profile = gzip.decompress((FIXTURES / "profiles/training.json.gz").read_bytes()).decode()
    (tmp_path / "profile.json").write_text(profile.replace("aten::", f"aten::{HOSTILE}"))
    page = visit(explain(tmp_path / "profile.json", tmp_path))
    page.get_by_role("searchbox").fill(HOSTILE)
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".match").first).to_contain_text(HOSTILE)
    expect(page.locator(".bars span", has_text=HOSTILE).first).to_be_attached()
    assert page.locator("img[src=x]").count() == 0


def test_a_jobs_picture_names_its_rank_and_no_other_file(visit, tmp_path):
    page = visit(explain(FIXTURES / "ranks", tmp_path))
    assert page.get_by_role("heading", name="One pass, on rank 1").count() == 1
    assert re.findall(r"\w+\.(?:csv|json|folded)\b", page.locator("body").inner_text()) == []
