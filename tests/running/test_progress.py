from pytest_judge.running.progress import Progress


def test_estimates_wait_for_a_steady_rate_and_come_ever_less_often(monkeypatch):
    now, said = 0, []
    monkeypatch.setattr("time.monotonic", lambda: now)
    progress = Progress(said.append)
    for now in range(1, 201):
        progress.update(str(now), now, 200 - now)
    assert said == ["24, about 3 min left", "54, about 2 min left", "114, about 86 s left"]
