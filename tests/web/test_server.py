"""Who is let in, what is sent, and the command."""

import json
import os
import re
import signal
import subprocess
import threading
from urllib.parse import urlsplit

import pytest

from mien import Library, MienError
from mien.web import ReviewServer
from mien.web.app import create_app
from mien.web.jobs import Jobs
from tests.support.drawn import photo
from tests.support.review import request
from tests.support.videos import write_video


def test_every_route_needs_the_key(server):
    rules = list(create_app(Library, Jobs(Library)).url_map.iter_rules())
    assert len(rules) > 20
    key = urlsplit(server.address).path.strip("/")
    for rule in rules:
        route = re.sub("<path.*>", "index.html", re.sub("<int.*?>", "1", rule.rule))
        for prefix in "", f"/{key[:-1]}", f"/{key}x", "/%C3%A9":
            body = {} if "POST" in rule.methods else None
            assert request(server.address, body=body, path=prefix + route).status == 403, route


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "mien.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "https://mien.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, headers):
    assert request(server.address, "api/status", headers=headers).status == 403
    assert request(server.address, "api/undo", {}, headers).status == 403


def test_nothing_is_cached_or_leaks_by_referrer(album, server):
    album.fill(a=1)
    assert urlsplit(server.address).hostname == "127.0.0.1"
    for route in "", "js/main.js", "api/people", "api/pictures/1/preview", "api/faces/1/closeup":
        response = request(server.address, route)
        assert response.status == 200
        assert response.headers.get_all("Cache-Control") == ["no-store"]
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_the_browser_is_started_with_a_ticket_that_works_once(server, monkeypatch):
    opened, started = [], threading.Event()
    monkeypatch.setattr("webbrowser.open", lambda url: (opened.append(url), started.set()))
    server.open_browser()
    assert started.wait(30)
    path = urlsplit(server.address).path
    assert path not in opened[0]
    assert request(opened[0]).headers["Location"] == path
    assert request(opened[0]).status == 403


def test_only_indexed_videos_are_sent_as_they_are_and_in_ranges(album, server):
    clip = write_video(album.folder / "clip.mp4", [photo(0)] * 10)
    album.fill(a=1)
    (person,) = album.library.people()
    pictures = {
        hit.path.name: hit.face.picture for hit in album.library.pictures_of([person.id]).items
    }
    route = f"api/pictures/{pictures['clip.mp4']}/video"
    part = request(server.address, route, headers={"Range": "bytes=100-199"})
    assert (part.status, part.body) == (206, clip.read_bytes()[100:200])
    assert request(server.address, route).body == clip.read_bytes()

    clip.write_text("something else")
    for other in route, f"api/pictures/{pictures['a0.jpg']}/video", "../app.py", "%2e%2e/app.py":
        assert request(server.address, other).status in (403, 404), other


def test_bad_input_gets_a_message_and_changes_nothing(album, server):
    album.fill(a=2)
    bad = [
        ("api/name", {"person": 1, "name": " "}),
        ("api/name", {"person": "1", "name": "Ada"}),
        ("api/name", b"{"),
        ("api/assign", {"faces": [10**30], "to": "Ada"}),
        ("api/assign", {"faces": [1], "to": "\ud800"}),
        ("api/reject", {"faces": "12"}),
        ("api/reject", []),
        ("api/mark", {"picture": 1, "box": [1, 2, 3], "to": "Ada"}),
        ("api/mark", {"picture": 99, "box": [1, 2, 30, 30], "to": "Ada"}),
        ("api/apart", {"people": [1]}),
        ("api/reject", {"faces": [1], "seen": {"faces": [{"person": 1}]}}),
        ("api/reject", {"faces": [1], "seen": {"people": 1}}),
        ("api/drop", {"folder": "/nowhere"}),
        ("api/forget", {"person": "Ada"}),
        ("api/pictures?since=soon", None),
        ("api/pictures/zip?of=x", None),
        ("api/scan", {"folder": ""}),
        ("api/undo", {}),
        ("api/people-in", b""),
        ("api/people?offset=-1", None),
        ("api/people/99", None),
        ("api/portraits?faces=1,x", None),
        ("api/pictures/1/preview?side=0", None),
    ]
    for number, (route, body) in enumerate(bad):
        body = body | {"ticket": str(number)} if isinstance(body, dict) else body
        response = request(server.address, route, body)
        assert response.status in (400, 404), (route, body)
        assert json.loads(response.body)["error"]
    assert album.library.overview().undo is None


def test_a_ticket_works_once_and_not_after_it_was_settled(album, server):
    album.fill(a=2)

    def send(route, ticket, **body):
        response = request(server.address, f"api/{route}", body | {"ticket": ticket})
        return response.status, json.loads(response.body)

    status, receipt = send("name", "first", person=1, name="Ada")
    assert (status, receipt["description"]) == (200, album.library.history()[0].outcome)
    assert send("settle", "first") == (200, receipt)
    assert send("settle", "late") == (200, None)
    for ticket in "first", "late":
        assert send("name", ticket, person=1, name="Grace")[0] == 400
    assert album.library.person(1).name == "Ada"


def test_one_job_runs_at_a_time_and_can_be_stopped(album):
    def endless(library, progress):
        while True:
            progress("Working", 1, 2)

    jobs = Jobs(lambda: Library(album.library.path))
    jobs.start("scan", endless)
    with pytest.raises(MienError, match="Wait for the scan"):
        jobs.start("export", endless)
    jobs.stop()
    jobs.wait()
    assert (jobs.latest.stage, jobs.latest.result, jobs.latest.error) == (None, None, None)


def test_a_port_in_use_is_a_plain_error(album, server):
    with pytest.raises(MienError, match="Cannot listen"):
        ReviewServer(album.library.path, port=urlsplit(server.address).port)


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_the_command_prints_its_address_and_ends_cleanly(album):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(album.command("review", "--no-browser"), **pipes) as command:
        try:
            assert request(command.stdout.readline().strip()).status == 200
        finally:
            command.send_signal(signal.SIGTERM)
        rest, messages = command.communicate()
    assert (command.returncode, rest) == (0, "")
    assert "Traceback" not in messages
