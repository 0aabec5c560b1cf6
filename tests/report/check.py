"""Checks the output of `stabilab reproduce`: its tables in pandas, and its pages in Chromium.

Usage: check.py DIR. Needs pandas, playwright, and `chromium` on PATH.
"""

import re
import shutil
import sys
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

FAIL_AS_PRINTED = {
    "anti-distillation",
    "anti-distillation-beta",
    "bagging-beta",
    "bagging-count",
    "lemma8",
    "prop18",
    "thm6",
    "weak-stability",
}
NUMBERS = {
    "m",
    "estimate",
    "ci_low",
    "ci_high",
    "bound_high",
    "exponent",
    "loss",
    "y",
    "low",
    "high",
}
NO_BACKGROUND_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# What is wrong with the layout of a page: sideways scrolling, and labels that collide or are cut off.
LAYOUT_FAULTS = """() => {
    const faults = document.documentElement.scrollWidth > innerWidth ? ["it scrolls sideways"] : [];
    for (const svg of document.querySelectorAll("svg")) {
        const frame = svg.getBoundingClientRect();
        const labels = [...svg.querySelectorAll("text")].map(text => [text.textContent.trim(), text.getBoundingClientRect()]);
        labels.filter(([text]) => text).forEach(([text, a], index, all) => {
            if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.bottom > frame.bottom + 1)
                faults.push(`${text} is cut off`);
            for (const [other, b] of all.slice(0, index))
                if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2)
                    faults.push(`${text} overlaps ${other}`);
        });
    }
    return faults;
}"""


def check_tables(folder: Path) -> None:
    paths = [
        path
        for path in sorted(folder.rglob("*.csv"))
        if "trials" not in path.parent.parts[len(folder.parts) :]
    ]
    for path in paths:
        table = pd.read_csv(path)
        if len(table) > 0:
            text = (NUMBERS & set(table.columns)) - set(table.select_dtypes("number").columns)
            assert not text, f"{path}: {text} are not read as numbers"
    claims = pd.read_csv(folder / "counterexamples/claims.csv")
    refuted = claims[claims.verdict == "refuted"]
    assert set(refuted.claim) == FAIL_AS_PRINTED and set(refuted.form) == {"printed"}, refuted
    print(f"{len(paths)} tables load in pandas")


def check_manual(folder: Path) -> None:
    """Runs the manual's pandas example on a real run folder."""
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example.replace("out/reproduce", folder.as_posix()), {})  # noqa: S102


def check_pages(folder: Path) -> None:
    paths = sorted(folder.rglob("*.html"))
    faults: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=NO_BACKGROUND_NETWORK
        )
        page = browser.new_page()
        page.on("console", lambda message: faults.append(f"{page.url}: {message.text}"))
        page.on(
            "request",
            lambda request: None if request.is_navigation_request() else faults.append(request.url),
        )
        for path in paths:
            page.goto(path.as_uri())
            if path.name != "index.html" and page.locator("figure svg").count() == 0:
                faults.append(f"{path} has no figure")
            for link in page.eval_on_selector_all(
                "a", "links => links.map(a => a.getAttribute('href'))"
            ):
                if not (path.parent / link).is_file():
                    faults.append(f"{path} links to {link}, which does not exist")
            for width in (1280, 375):
                page.set_viewport_size({"width": width, "height": 800})
                faults += [
                    f"{path} at {width} px: {fault}" for fault in page.evaluate(LAYOUT_FAULTS)
                ]
        browser.close()
    assert paths and not faults, "\n".join(faults)
    print(f"{len(paths)} pages open in Chromium, at desktop and phone width")


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    check_tables(out)
    check_manual(out)
    check_pages(out)
