"""From a question to its moment, its evidence and a proposal."""

import logging
from fractions import Fraction
from io import BytesIO

from PIL import Image

from grab_gateway.answers import prompt
from grab_gateway.answers.evidence import Piece, rank, spoken, written
from grab_gateway.answers.focus import Focus, focus_of, without_time_cues
from grab_gateway.answers.model import LanguageModel, NoAnswerError
from grab_gateway.answers.passages import Passages
from grab_gateway.answers.query import split_query
from grab_gateway.answers.question import Question
from grab_gateway.darkroom import Darkroom
from grab_shared.access_contract import Action
from grab_shared.answer_contract import Answer, AnswerRequest, Evidence, Proposal, frame_path
from grab_shared.audit import record
from grab_shared.catalog import Catalog, Indexed
from grab_shared.contract import thumbnail_path
from grab_shared.errors import GrabError
from grab_shared.media.render import to_jpeg
from grab_shared.ports import Search
from grab_shared.principal import Principal
from grab_shared.search_contract import MAX_QUERY_LENGTH, KeyframeRequest, RelevanceRequest, SearchRequest
from grab_shared.settings import Settings
from grab_shared.vocabulary import WORD_LAYERS, Layer, Scope, Span

FRAMES = 3  # from where the question looks
PICTURES_SENT, LONGEST_SIDE = 3, 768

log = logging.getLogger(__name__)


class Answerer:
    def __init__(self, catalog: Catalog, search: Search, darkroom: Darkroom, settings: Settings) -> None:
        self.catalog, self.search, self.darkroom = catalog, search, darkroom
        self.model = LanguageModel(settings) if settings.answer_url else None

    def answer(self, request: AnswerRequest, scope: Scope, who: Principal) -> Answer:
        if request.question:
            description, question = request.query or request.question, request.question
        else:
            description, question = split_query(request.query or "")
        reply = Answer(question=question)
        if not request.moment:
            wanted = SearchRequest(
                query=description[:MAX_QUERY_LENGTH], video_ids=request.video_ids, filter=request.filter, limit=1
            )
            found = self.search.moments(wanted, scope)
            reply.description, reply.moment, reply.coverage = description, next(iter(found.items), None), found.coverage
        if not (moment := request.moment or reply.moment):
            return reply

        video = self.catalog.indexed(moment.video_id, scope)
        span = Span(moment.start, moment.end)
        focus = focus_of(question, video.within(span) if request.moment else span, video.media.duration)
        passages, asked = Passages(self.catalog.database, video), Question.read(question)
        words = spoken(passages.likely(Layer.SPEECH, asked, focus.span))
        words += written(passages.likely(Layer.TEXT, asked, focus.span), passages.permanent())
        best = rank(asked, focus, words, self._frames(video, question, focus, scope))
        reply.video_id, reply.evidence = video.video.id, [_evidence(video, piece) for piece in best]
        reply.unread = [layer for layer in WORD_LAYERS if layer not in passages.runs]
        if self.model and request.propose:
            try:
                reply.answer = self._propose(self.model, question, reply.evidence, video, who)
            except NoAnswerError as error:
                log.info("%s", error)
                reply.answer_error = str(error)
        return reply

    def _frames(self, video: Indexed, question: str, focus: Focus, scope: Scope) -> list[Piece]:
        """Those most like the question where it looks, spread out. If it names no time, also the video's best."""
        view = focus.in_view(video.media.duration)
        steps = [without_time_cues(question).strip() or question]
        relevance = self.search.relevance(
            RelevanceRequest(video_id=video.video.id, steps=steps, **view._asdict()), scope
        )
        times: list[float] = []
        for _, time in sorted(zip(relevance.curves[0].scores, relevance.times, strict=True), reverse=True):
            if len(times) < FRAMES and all(abs(time - other) >= max(view.seconds / 5, 1) for other in times):
                times.append(time)
        if not focus.named:
            hits = self.search.keyframes(KeyframeRequest(steps=steps, video_ids=[video.video.id], limit=1), scope)
            times[1:1] = [hit.time for hit in hits.items if not view.start <= hit.time < view.end]
        length = 1 / float(Fraction(video.media.frame_rate))
        return [Piece(Layer.VISUAL, Span(time, min(time + length, video.media.duration)), time) for time in times]

    def _propose(
        self, model: LanguageModel, question: str, evidence: list[Evidence], video: Indexed, who: Principal
    ) -> Proposal:
        with model.turn():
            # The best text goes with its picture, in which a model can read what OCR misread.
            pictured = [
                at
                for at, each in enumerate(evidence)
                if each.layer == Layer.VISUAL or (each.layer, at) == (Layer.TEXT, 0)
            ]
            pictures = {at: self._picture(video, evidence[at].time) for at in pictured[:PICTURES_SENT]}
            with self.catalog.database.write() as session:
                record(
                    session, who, Action.VIDEO_SENT_TO_MODEL, f"{video.video.id} {model.name}", [video.video.library_id]
                )
            reply = model.complete(prompt.messages(question, evidence, pictures))
        return prompt.proposal(reply, model.name, question, evidence, pictures)

    def _picture(self, video: Indexed, time: float) -> bytes:
        if not video.media.seekable and time > self.darkroom.timeout:  # it would be decoded from its start
            return self.catalog.thumbnail(video, time)
        try:
            picture = Image.open(BytesIO(self.darkroom.frame(video, time)))
        except GrabError:
            return self.catalog.thumbnail(video, time)
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        return to_jpeg(picture, quality=85)


def _evidence(video: Indexed, piece: Piece) -> Evidence:
    time = round(min(piece.time, video.media.duration), 6)  # sound can outlast the pictures
    url = (thumbnail_path if video.video.missing else frame_path)(video.video.id, time)
    return Evidence(layer=piece.layer, **piece.span._asdict(), time=time, text=piece.text or None, frame_url=url)
