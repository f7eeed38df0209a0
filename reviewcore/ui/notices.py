"""What a button's callback has to say, shown once in the run that follows it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from reviewcore.review import InputError
from reviewcore.ui.escaping import as_markdown

_KEY = "notice"


def tell(message: str) -> None:
    st.session_state[_KEY] = (message, False)


@contextmanager
def noting_refusals() -> Iterator[None]:
    """Keeps a refusal for `show_notice`, where it would otherwise replace the whole page."""
    try:
        yield
    except InputError as error:
        st.session_state[_KEY] = (str(error), True)


def show_notice() -> None:
    # Always one element, so that what follows keeps its place and is not drawn anew.
    slot = st.empty()
    message, refused = st.session_state.pop(_KEY, (None, False))
    if refused:
        slot.error(as_markdown(message), icon=":material/block:")
    elif message:
        slot.success(as_markdown(message), icon=":material/check:")
