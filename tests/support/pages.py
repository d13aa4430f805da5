import html
import re


def words(response):
    """A page's text, as a reader sees it."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def invitation(response, email):
    return re.search(rf'data-link="([^"]+)"[^>]*for {re.escape(email)}"', response.text)[1]
