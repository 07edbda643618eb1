"""What is made of a query's wording."""

import pytest

from grab_gateway.answers.focus import focus_of
from grab_gateway.answers.query import split_query
from grab_gateway.answers.question import Question
from grab_shared.vocabulary import Span

WALK, ASKED = "A man walks down a path.", "Which writer is quoted at the start of this video?"
STORY = (
    "A man wearing dark trousers and jacket, a scarf and a horse mask walks down a path. There is a wooden bench on "
    "the right, cars and houses in the background, and litter on the path and grass. He shakes his head."
)


@pytest.mark.parametrize(
    ("query", "description", "question"),
    [
        (f"\u2018{STORY} {ASKED[:-1]}\u2018?", STORY, ASKED),
        (f"'{WALK} {ASKED}'", WALK, ASKED),
        (f"“{WALK} {ASKED[:-1]}”?", WALK, ASKED),
        (f'"{WALK} {ASKED}', WALK, ASKED),
        (f"{ASKED} {WALK}", WALK, ASKED),
        (f"{WALK} {ASKED} He sits.", f"{WALK} He sits.", ASKED),
        (f"{WALK}\nQuestion: {ASKED}", WALK, ASKED),
        (f"{WALK} {ASKED[:-1]}", WALK, ASKED[:-1]),
        (f"Name the writer. {WALK}", WALK, "Name the writer."),
        (ASKED, ASKED, ASKED),
        (f'"{ASKED}"', ASKED, ASKED),
        ("a man walks, what is on the sign?", "a man walks", "what is on the sign?"),
        ("a man walks which writer is quoted", "a man walks", "which writer is quoted"),
        ("In a park a man walks. When he sits, what is said?", "In a park a man walks.", "When he sits, what is said?"),
        (f"{WALK} At the start, who is quoted?", WALK, "At the start, who is quoted?"),
        ('A man says "why not? It is free". Who is he?', 'A man says "why not? It is free".', "Who is he?"),
        ('"A man says "hello". Who is he?"', 'A man says "hello".', "Who is he?"),
        ('A man waves. Who says "hello"?', "A man waves.", 'Who says "hello"?'),
        ("A man waves. What does Dr. J. Smith say?", "A man waves.", "What does Dr. J. Smith say?"),
        ("The boys' dog runs. What is the dog's name?", "The boys' dog runs.", "What is the dog's name?"),
        ("一个男人在走路。谁被引用\uff1f", "一个男人在走路。", "谁被引用\uff1f"),
        ("?", "?", "?"),
    ],
)
def test_a_query_is_parted(query, description, question):
    assert split_query(query) == (description, question)


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        (ASKED, 0, 3),
        ("Whose words open the video?", 0, 3),
        ("The film begins with a quote by whom?", 0, 3),
        ("What is the opening caption?", 0, 3),
        ("What is shown at the very beginning, before he walks?", 0, 3),
        ("What is the first thing said?", 0, 1),
        ("What is written in the first 20 seconds?", 0, 20),
        ("Who is named in the end credits?", 597, 600),
        ("What is said in the last two minutes?", 480, 600),
        ("What is said at the end of this scene?", 107, 110),
        ("What does he say first?", 100, 101),
        ("What is said at 1:20?", 78.5, 81.5),
        ("What is said 80 seconds in?", 78.5, 81.5),
        ("What is said between 1:00 and 1:30?", 60, 90),
        ("What is said after 1:20?", 80, 83),
        ("What is said before he sits?", 97, 100),
        ("What happens next?", 110, 113),
        ("What is shown 30 seconds later?", 138.5, 141.5),
        # None of these names a time in the video.
        ("What is at the end of the path?", 100, 110),
        ("What is his last name?", 100, 110),
        ("Who is next to him?", 100, 110),
        ("Which train leaves at 17:45?", 100, 110),
        ("Who is opening the door?", 100, 110),
    ],
)
def test_a_question_says_where_to_look(question, start, end):
    assert focus_of(question, Span(100, 110), 600).in_view(600) == pytest.approx((start, end), abs=0.1)


@pytest.mark.parametrize(
    ("question", "layer"),
    [
        (ASKED, "text"),
        ("What does the sign say?", "text"),
        ("Who said the quotation?", "text"),
        ("Which poet does the narrator quote?", "speech"),
        ("What does she say?", "speech"),
        ("How many goals does he mention?", "speech"),
        ("What colour is the sign?", "visual"),
        ("How many benches are there?", "visual"),
    ],
)
def test_a_question_says_which_layer_leads(question, layer):
    weights = Question.read(question).weights
    assert max(weights, key=weights.get) == layer
