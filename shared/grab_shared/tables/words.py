"""What the runs of speech and on-screen text have found."""

from sqlalchemy import JSON, BigInteger, Double, Index, Integer
from sqlmodel import Field, SQLModel

from grab_shared.vocabulary import Passage, Word

SERIAL = BigInteger().with_variant(Integer, "sqlite")


def stored_passage(start: float, end: float, text: str, words: list[tuple[int, float, float]]) -> Passage:
    return Passage(start, end, text, tuple(Word(*word) for word in words))


class PassageRow(SQLModel, table=True):
    __tablename__ = "passage"
    __table_args__ = (Index(None, "run_id", "id"),)

    id: int = Field(default=None, sa_type=SERIAL, primary_key=True)
    run_id: int = Field(sa_type=BigInteger, foreign_key="run.id", ondelete="CASCADE")
    start: float = Field(sa_type=Double)
    end: float = Field(sa_type=Double)
    text: str
    words: list[tuple[int, float, float]] = Field(sa_type=JSON)

    @property
    def passage(self) -> Passage:
        return stored_passage(self.start, self.end, self.text, self.words)


class ExcerptRow(SQLModel, table=True):
    """Some seconds of a run's passages, as one document of the full-text index, so that a phrase can span several."""

    __tablename__ = "excerpt"

    id: int = Field(default=None, sa_type=SERIAL, primary_key=True)
    run_id: int = Field(sa_type=BigInteger, foreign_key="run.id", ondelete="CASCADE", index=True)
    passages: list[Passage] = Field(sa_type=JSON)
    terms: str  # with a space between each. The migration indexes them, in each database's own way.
