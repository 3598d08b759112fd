"""Marks that keep MathML readable once a sanitiser has dropped its tags."""


def hidden(marks: str) -> str:
    """Marks that show only once the tags are gone."""
    return f'<mphantom style="display:none"><mtext>{marks}</mtext></mphantom>'
