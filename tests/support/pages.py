"""HTML with the text that it shows, and texts that only look like it."""

import html

SHOWN = {
    '<html><body><div dir="ltr"><p>It never came</p></div></body></html>': "It never came",
    '<html><body><div dir="ltr"><p>cut off here': "cut off here",
    "<!DOCTYPE html>\n<html><head><title>Mail</title><style>p > b {color: red}</style></head>\n"
    "<body>Hi,<br>two\n  lines</body></html>\n": "Hi,\ntwo lines",
    "<P CLASS=MsoNormal>re<B>fund</B><o:p></o:p></P><!--[if mso]><b>old</b><![endif]-->": "refund",
    "Hello,<br /><br />it broke": "Hello,\nit broke",
    "My <b>parcel</b> never came": "My parcel never came",
    "Late again\n<div>run `ls` first</div>": "Late again\nrun `ls` first",
    '<a href="x?a=1&b=2" title="a > b">link</a>': "link",
    "<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>": "a b\nc",
    "<p>a &lt; b &amp;&amp; c > d, 1 < 2, I <3 it</p>": "a < b && c > d, 1 < 2, I <3 it",
    "<p>use &lt;b&gt;x&lt;/b&gt; or &amp;lt;</p>": "use <b>x</b> or &lt;",
    "<div>caf&eacute;&nbsp;&#8364;5 &#x1F600; it&#146;s</div>": "café €5 😀 it’s",
    "<script>if (a < b) document.write('<p>no</p>')</script><p>yes</p>": "yes",
    "\ufeff<p>after a mark</p>": "after a mark",
    "<div><br></div>": "",
    "<html><head><title/><style/></head><body><p>Refund</p></body></html>": "Refund",
    "<div>ask <ann@example.com></div> if a<b fails": "ask <ann@example.com>\nif a<b fails",
    "<b>No</b> <style>.\n\nList<T> if a<b or c>d": "No <style>.\n\nList<T> if a<b or c>d",
    "my <script>f()</script> <i>fails</i>": "my <script>f()</script> fails",
    "Tom &amp; Jerry can&#39;t &nosuch; R&D &copy=2": "Tom & Jerry can't &nosuch; R&D &copy=2",
}
AS_TYPED = [
    "a < b and c > d",
    "if (a<b && c>d) stop",
    "why does my <div> not center in the <body>?",
    "<html> is ignored by the parser",
    "a line<br>break",
    "List<String> names = new ArrayList<>(); #include <stdio.h>",
    "write to Ann <ann@example.com> or see <https://example.com>",
    "this fails:\n```html\n<div><p>x &amp; y</p></div>\n```",
    "<details><summary>Log</summary>\n\n```\nline 1, in <module>\n```\n</details>",
    "`<b>bold</b>` does nothing",
    'it crashes on return <div className="a">{x}</div>;',
    'print("<b>hi</b>") prints the tags',
    "two  spaces\n\n\tand a tab",
]

_INLINE, _BLOCKS = ["b", "i", "span", "font", "my-tag"], ["div", "blockquote", "section", "center"]
_WORDS = ["refund", "a<b", "R&D", "café", "订单", "&amp;", '"x"', "->", "`", "<p>", "😀"]
_ATTRIBUTES = ["", "", ' class="a b"', " id=x", " title='1 > 0'", '\n style="color: red"']


def random_page(rng):
    """A well-formed one, and the words that it shows."""
    words = []

    def element(depth, tags):
        if not depth or rng.random() < 0.3:
            words.append(word := rng.choice(_WORDS))
            coded = "".join(f"&#{ord(c)};" if rng.random() < 0.1 else html.escape(c) for c in word)
            return coded + rng.choice([" ", "\n", "&nbsp;", "<br>", " <!-- <b> -->", "\r\n\t"])
        tag = rng.choice(tags)
        inner = _INLINE if tag in _INLINE else tags
        children = "".join(element(depth - 1, inner) for _ in range(rng.randint(0, 3)))
        return f"<{tag}{rng.choice(_ATTRIBUTES)}>{children}</{tag}>"

    return f"<div>{element(4, _INLINE + _BLOCKS)}</div>", words
