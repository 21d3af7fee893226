"""Reads a page of HTML as a browser would."""

from collections import defaultdict
from html.parser import HTMLParser


class Page(HTMLParser):
    """`tags` lists the elements, and `texts` has the text that directly follows each kind."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self.texts = source, [], set(), defaultdict(list)
        self.feed(source)
        self.text = "\n".join(it for tag in self.texts if tag != "style" for it in self.texts[tag])

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        if data.strip():
            self.texts[self.tags[-1]].append(data)
