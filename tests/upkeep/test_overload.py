from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore


def test_searches_past_the_limit_are_refused_and_nothing_else_is(new_site):
    site, arrived, go_on = new_site(max_searches=2), Semaphore(0), Event()
    embed = site.machine.encoder.embed_texts

    def held_up(texts):
        arrived.release()
        go_on.wait(60)
        return embed(texts)

    def search(**more):
        return site.post("/v1/search", json={"query": "a cat", **more})

    assert [search(video_ids=["absent"]).status_code for _ in range(3)] == [404] * 3  # a failure frees its place
    site.machine.encoder.embed_texts = held_up
    with ThreadPoolExecutor() as pool:
        in_hand = [pool.submit(search) for _ in range(2)]
        assert all(arrived.acquire(timeout=60) for _ in in_hand)
        refused, listed = search(), site.get("/v1/videos")
        go_on.set()
    assert (refused.status_code, refused.headers["retry-after"], listed.status_code) == (429, "1", 200)
    assert [reply.status_code for reply in (*(each.result() for each in in_hand), search())] == [200] * 3
