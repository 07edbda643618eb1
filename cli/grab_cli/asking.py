"""The command that asks about a moment. Like the others, it imports what it needs as it runs."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from grab_cli.start import Data, Json, checking, connect_to_api
from grab_shared.vocabulary import Layer, clock_time

if TYPE_CHECKING:
    from grab_shared.answer_contract import Answer

app = Typer()

KINDS = {Layer.VISUAL: "frame", Layer.SPEECH: "said", Layer.TEXT: "shown"}
BASES = {"cited": "citing", "matched": "whose words are in", "shown": "citing none of"}


@app.command()
def ask(
    query: Annotated[list[str], Argument(help="A description of a moment, with a question about it.")],
    data: Data = None,
    as_json: Json = False,
    question: Annotated[str | None, Option(help="The question, if the query is only the description.")] = None,
    video: Annotated[
        list[str] | None, Option(help="Search only this video: an id, name, path or folder. Repeatable.")
    ] = None,
    library: Annotated[list[str] | None, Option(metavar="ID", help="Search only this library. Repeatable.")] = None,
    evidence_only: Annotated[bool, Option("--evidence-only", help="Send nothing to a model.")] = False,
) -> None:
    """Find a moment, and the evidence that answers a question about it."""
    import httpx

    from grab_cli.client import resolve_videos
    from grab_shared.answer_contract import Answer, AnswerRequest

    client = connect_to_api(data)
    with checking():
        request = AnswerRequest(
            query=" ".join(query),
            question=question,
            video_ids=[found.id for found in resolve_videos(client, video)] if video else None,
            filter={"library_ids": library} if library else None,
            propose=not evidence_only,
        )
    patience = httpx.Timeout(None, connect=10)  # the server limits how long its model may take
    reply = client.send(Answer, "POST", "v1/answer", json=request.model_dump(mode="json"), timeout=patience)
    print(reply.model_dump_json()) if as_json else _print(reply)


def _print(reply: "Answer") -> None:
    from grab_cli.terminal import count, print_table, printable, say

    if reply.coverage and (unsearched := reply.coverage.unindexed + reply.coverage.failed):
        say(f"Not searched: {unsearched:,} of {count(reply.coverage.videos, 'video')}, not indexed.", "yellow")
    if not (moment := reply.moment):
        say("Nothing matches the description.")
        return
    if moment.confident is False:
        say("Nothing matches the description well. This is the nearest.", "yellow")
    print(printable(f"Question: {reply.question}"))
    print(printable(f"Moment: {moment.video_name}, {clock_time(moment.start)} to {clock_time(moment.end)}"))
    if answer := reply.answer:
        numbers = ", ".join(str(place + 1) for place in answer.cites)
        print(printable(f"Proposed answer: {answer.text} (by {answer.model}, {BASES[answer.basis]} {numbers})"))
    rows = [
        (str(number), clock_time(each.time), f"{KINDS[each.layer]}: {each.text or each.frame_url}")
        for number, each in enumerate(reply.evidence, 1)
    ]
    print_table(("#", "Time", "Evidence"), rows, text=("Evidence",))
    if reply.answer_error:
        say(reply.answer_error, "yellow")
    if reply.unread:
        say(f"This video's {' and '.join(reply.unread)} is not indexed, so evidence may be missing.", "yellow")
