"""The small words of English questions: those that only hold a sentence together, and those that steer it."""

_NEUTRAL = """a an the is are am be do does of in on at as for about that there me us i you it its their
what which show give tell find get please"""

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

_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
dozen half twice second third fourth fifth sixth seventh eighth ninth tenth minus plus"""

NEUTRAL_WORDS = frozenset(_NEUTRAL.split())
# Glue only as a question's first word.
COMMANDS = frozenset({"list", "name"})
# The only glue whose exchange, in a sentence that is otherwise the same, changes nothing.
EXCHANGEABLE = (
    {"what", "which"},
    {"a", "an", "the"},
    {"is", "are"},
    {"list", "name", "show", "give", "tell", "find", "get"},
)
NUMBERS = frozenset(_NUMBERS.split())
SENSES = {word: line.split()[0] for line in _MEANINGFUL.splitlines() for word in line.split()}
FUNCTION_WORDS = NEUTRAL_WORDS | COMMANDS | SENSES.keys()
