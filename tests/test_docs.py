"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

from conftest import ROOT, examples, two_classes


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(examples("library.md", "python")), names := {})
    assert "charts" in names


def test_the_commands(network, fruit_network, gdlab, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "assets", "assets")
    for name, data in two_classes(count=2).items():
        path = tmp_path / name.replace("set", "photos")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (commands,) = examples("library.md", "sh")
    results = [gdlab(*shlex.split(line)[1:]) for line in commands.splitlines()]
    assert len(results) == 4 and all(status == 0 and out for status, out, _ in results)


def test_links():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)]+)\)", page.read_text(encoding="utf-8"))]
    assert len(links) > 15
    for page, link in links:
        name, _, anchor = link.partition("#")
        assert (page.parent / name).is_file(), link
        headings = re.findall(r"(?m)^#+ (.+)", (page.parent / name).read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], link
