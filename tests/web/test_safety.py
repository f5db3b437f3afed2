import re
import signal
import socket
import threading

import httpx
import pytest

from tests.web.serving import served
from varsleuth.inputs.text import refuse
from varsleuth.web import cases, guard

PATHS = ["/", "/clinvar", "/openapi.json", "/static/app.css", "/api/cases", "/no-such-page"]


@pytest.mark.parametrize("path", PATHS)
def test_nothing_is_served_without_the_token(client, path):
    del client.headers["Authorization"]
    assert client.get(path).status_code == 401
    assert client.get(path, params={"token": "sécret"}).status_code == 401
    assert client.get(path, headers={"Authorization": "Bearer "}).status_code == 401
    admitted = client.get(path, params={"token": "secret"})
    assert admitted.status_code == (404 if "no-such" in path else 200)
    assert "set-cookie" not in admitted.headers
    assert admitted.headers["cache-control"] == "no-store"
    assert "frame-ancestors 'none'" in admitted.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example:8765"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:8765"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
    ],
)
def test_another_site_is_refused_even_with_the_token(client, headers, status):
    assert client.get("/api/cases", headers=headers).status_code == status


@pytest.mark.parametrize("declares_length", [True, False])
def test_an_upload_past_the_limit_is_refused(client, monkeypatch, declares_length):
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 1000)
    request = client.build_request("POST", "/api/cases", files={"vcf": b"x" * 2000})
    body = request.read() if declares_length else iter([request.read()])
    kind = {"Content-Type": request.headers["content-type"]}
    assert client.post("/api/cases", content=body, headers=kind).status_code == 413
    assert client.get("/api/cases").json() == []


def test_uploads_are_private_and_go_with_their_case(client, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(cases, "_prepare", lambda *_: release.wait(30) and refuse(["Held."]))
    folder = client.app.state.cases.folder
    names = ["../../escape.vcf", "C:\\data\\b.vcf"]
    first, second = (client.post("/api/cases", files={"vcf": (n, b"x")}).json() for n in names)
    try:
        assert sorted(path.name for path in folder.rglob("*.vcf")) == ["b.vcf", "escape.vcf"]
        assert {path.stat().st_mode & 0o77 for path in [folder, *folder.rglob("*")]} == {0}
        assert second["state"] == "waiting"
        for case in (second, first):
            assert client.delete(f"/api/cases/{case['id']}").status_code == 204
        assert not list(folder.iterdir())
        assert client.get(f"/api/cases/{first['id']}").status_code == 404
    finally:
        release.set()


def test_too_many_cases_are_refused(client, monkeypatch):
    monkeypatch.setattr(cases, "MAX_CASES", 1)
    answers = [client.post("/api/cases", files={"vcf": b"x"}) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [202, 400]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_server_makes_a_token_and_leaves_nothing_behind(tmp_path, stop):
    with served(tmp_path) as (process, address):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", address)
        assert httpx.get(address, trust_env=False, timeout=60).status_code == 200
        assert list(tmp_path.glob("varsleuth-*"))
        process.send_signal(stop)
        process.wait(30)
    assert not list(tmp_path.glob("varsleuth-*"))


def test_a_bad_start_says_the_fix(cli, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert "Leave it out" in cli("serve", "--token", "").output
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Give another with --port" in cli("serve", "--port", taken.getsockname()[1]).output
