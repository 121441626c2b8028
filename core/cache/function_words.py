"""The function words of English questions: those that the cache may ignore, and those that change the meaning."""

from ..text.english import CARDINALS, ORDINALS
from ..text.stop_words import ARTICLES, BE, NAME_PREPOSITIONS, QUESTION_WORDS, word_set

# The words of one line may stand for each other in a paraphrase.
_MEANINGFUL = """
never
not no none neither nor without except excluding cannot nobody nothing lack lacks lacking non
has have having with contain contains
who whom
whose
when
where
why
how
many count number
much
parent parents superclass superclasses supertype supertypes broader
child children subclass subclasses subtype subtypes narrower kinds
ancestor ancestors
descendant descendants
sibling siblings
instance instances individuals
domain domains
range ranges
direct directly immediate
indirect indirectly
most highest largest biggest greatest maximum max
least fewest lowest smallest minimum min
more greater higher larger bigger above over
less fewer lower smaller below under
first earliest
last latest
before earlier
after later
all every each
any some
only
exactly
and both
or either
to
from
by
was were did had
will
can could may
must should
same
different other
average mean
total sum
"""

_OTHER_NUMBERS = """thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty
seventy eighty ninety hundred thousand million billion dozen half twice minus plus"""
_OTHER_NEUTRAL = "am be about that there me us i you it its their show give tell find get please"

# Each word that changes what is asked, with the first word of its line.
SENSES = {word: line.split()[0] for line in _MEANINGFUL.splitlines() for word in line.split()}
NEUTRAL_WORDS = (ARTICLES | BE | NAME_PREPOSITIONS | QUESTION_WORDS | word_set(_OTHER_NEUTRAL)).difference(SENSES)
# Neutral only as a question's first word.
COMMANDS = frozenset({"list", "name"})
# The only neutral words whose exchange, in a sentence that is otherwise the same, changes nothing.
EXCHANGEABLE = (
    {"what", "which"},
    {"a", "an", "the"},
    {"is", "are"},
    {"list", "name", "show", "give", "tell", "find", "get"},
)
NUMBERS = word_set(_OTHER_NUMBERS).union(CARDINALS, ORDINALS).difference(SENSES)
FUNCTION_WORDS = NEUTRAL_WORDS | COMMANDS | SENSES.keys()
