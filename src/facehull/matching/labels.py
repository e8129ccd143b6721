"""What the user has said of one face. This is the one place where a label beats a guess."""

from typing import NamedTuple


class Labels(NamedTuple):
    person: int | None = None
    is_doubted: bool = False
    """The face has that person's name, but does not look like them."""
    rejected: frozenset[int] = frozenset()
    is_nobody: bool = False

    def answer(self, *guesses: int | None) -> int | None:
        """Whose the face is, given these guesses with the best first."""
        allowed = (guess for guess in (self.person, *guesses) if guess and guess not in self.rejected)
        return None if self.is_nobody else next(allowed, None)

    def allow(self, guess: int) -> bool:
        return self.answer(guess) == guess


UNLABELLED = Labels()
